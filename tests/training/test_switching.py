from datetime import timedelta

import pytest

from recognition.curation import images
from recognition.errors import UserError
from recognition.indexing import index_new_images
from recognition.jobs import control
from recognition.jobs.inline import run_to_end
from recognition.models import Collection, Job
from recognition.storage import folders
from recognition.training import pruning, runs, switching
from tests.pictures import textured

QUICK = {"descriptors": ["sift"]}


@pytest.fixture
def first(filled, retrain):
    return retrain(choices=QUICK)


def test_a_rollback_is_at_once_and_pins(first, retrain, ask, collection):
    second = retrain()
    assert switching.activate(first) is None
    assert (ask(0), Collection.objects.get().pinned) == (("mug", 1), True)
    switching.activate(second)
    assert (ask(0), Collection.objects.get().pinned) == (("mug", 2), False)


def test_a_rollback_changes_the_model_and_never_the_collection(first, retrain, ask, add_image, collection):
    add_image(textured(7), "vase")
    images.relabel(
        collection, collection.images.filter(name__startswith="mug").values_list("pk", flat=True), "cup"
    )
    images.trash(collection, collection.images.filter(name__startswith="book").values_list("pk", flat=True))
    retrain()
    job = switching.activate(first)
    assert ask(7) == ("vase", 2)
    run_to_end(job)
    assert [ask(7), ask(0), ask(1)] == [("vase", 1), ("cup", 1), (None, 1)]


def test_the_last_request_stands(first, retrain, add_image, ask, collection):
    add_image(textured(7), "vase")
    second = retrain()
    job = switching.activate(first)
    switching.activate(second)
    run_to_end(job)
    assert ask(7) == ("vase", 2)


def test_an_automatic_run_overrides_neither_a_rollback_nor_a_threshold(first, retrain, ask, collection):
    retrain()
    switching.activate(first)
    Collection.objects.update(threshold=0.25)
    assert "pinned" in retrain(automatic=True).held_back
    assert ask(0) == ("mug", 1)
    switching.set_pinned(collection, False)
    assert retrain(automatic=True) == collection.active_version
    assert collection.threshold == 0.25


def test_settings_follow_the_version_in_use(first, retrain, collection):
    control.cancel(runs.start(collection, choices={"depth": 2}))
    assert retrain().choices == collection.training_settings == QUICK
    assert retrain(choices=QUICK | {"depth": 2}).settings["depth"] == 2
    switching.activate(first)
    assert Collection.objects.get().training_settings == QUICK


def test_runs_with_different_settings_both_happen(filled):
    one, other = (runs.start(filled, choices={"depth": depth}) for depth in (2, 3))
    assert one != other
    assert runs.start(filled) == runs.start(filled, choices={"depth": 3}) == other
    with pytest.raises(UserError, match="depth"):
        runs.start(filled, choices={"depth": 0})


def test_deleting_frees_the_files_and_never_the_number(
    first, retrain, add_image, collection, django_capture_on_commit_callbacks
):
    second = retrain()
    add_image(textured(7))
    index_new_images(collection)
    run_to_end(switching.activate(first))
    with pytest.raises(UserError, match="in use"):
        pruning.delete(first)
    with django_capture_on_commit_callbacks(execute=True):
        pruning.delete(second)
    assert folders.older_than(timedelta()) == {first.folder, first.segments.get().folder}
    assert not Job.objects.active().filter(arguments__version=second.pk).exists()
    assert retrain().number == 3


def test_pruning_spares_the_newest_the_pinned_and_the_one_before(first, retrain, collection, monkeypatch):
    monkeypatch.setattr(pruning, "NEWEST_KEPT", 1)
    retrain()
    switching.activate(first)
    for _ in range(2):
        retrain(automatic=True)
    assert collection.versions.count() == 4, "a report still needs version 3"
    for job in Job.objects.active():
        control.cancel(job)
    pruning.prune(collection)
    assert [version.number for version in collection.versions.all()] == [4, 2, 1]
    assert pruning.delete_older(collection) == 0
    switching.activate(collection.versions.first())
    assert pruning.delete_older(collection) == 2


def test_an_upgrade_pushes_out_no_version_and_no_report(first, retrain, run_jobs, collection, monkeypatch):
    def kept():
        run_jobs()
        pruning.prune(collection)
        assert not collection.versions.filter(reports=None).exists()
        return [version.number for version in collection.versions.all()]

    monkeypatch.setattr(pruning, "NEWEST_KEPT", 2)
    run_jobs()
    retrain()
    assert kept() == [2, 1]
    retrain(automatic=True, gains=["format 2"])
    assert kept() == [3, 2, 1]
    retrain()
    assert kept() == [4, 3, 2]
