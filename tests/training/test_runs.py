from datetime import timedelta

import numpy as np
import pytest
from django.utils import timezone

from recognition.jobs import control, kinds
from recognition.jobs.inline import run_here
from recognition.models import Collection, Job
from recognition.pictures.fingerprint import fingerprint
from recognition.pictures.picture import Picture
from recognition.storage import deletion, features, folders, originals
from recognition.storage.corpus import corpus_of
from recognition.training import runs, steps
from recognition.training.settings import settings_for
from recognition.vision.corpus import Box
from recognition.vision.features.covariance import Covariance
from recognition.vision.training import pilot
from tests.pictures import textured

pytestmark = pytest.mark.trains


def active(collection):
    return Collection.objects.get(pk=collection.pk).active_version


def before(monkeypatch, step, action):
    original = getattr(steps, step)
    monkeypatch.setattr(steps, step, lambda *given: (action(*given), original(*given)))


def test_training_activates_a_described_version(trained):
    version = trained.active_version
    assert (version.number, version.image_count, version.class_count) == (1, 6, 3)
    assert version.size > 0


def test_an_empty_collection_says_so(collection):
    assert "Add some images" in run_here(kinds.TRAIN, collection).error
    assert runs.after_upload(collection) is None


def test_bad_settings_are_named(filled):
    Collection.objects.update(training_settings={"depth": -1})
    assert "depth" in run_here(kinds.TRAIN, filled).error


def test_a_retrain_extracts_nothing_again(trained, monkeypatch):
    monkeypatch.delattr(features, "extract_stored")
    assert run_here(kinds.TRAIN, trained).result["version"] == active(trained).number == 2


def test_a_large_collection_extracts_in_chunks_what_its_pilot_chose(filled, monkeypatch):
    monkeypatch.setattr(pilot, "LARGE", 5)
    monkeypatch.setattr(pilot, "SAMPLE", 3)
    lacking = []

    def note(work, part, settings):
        if part == "covariance":
            store = corpus_of(filled).store
            lacking.append([name for pk in store.images for name in store.lacking(pk, [Covariance()])])

    before(monkeypatch, "_build", note)
    assert run_here(kinds.TRAIN, filled).state == "done"
    assert lacking == [[]]


def test_an_image_whose_file_is_gone_is_left_out(filled, data_dir):
    image = filled.images.first()
    (data_dir / "files" / originals.original_name(image.content_hash)).unlink()
    job = run_here(kinds.TRAIN, filled)
    assert image.name in job.log
    assert list(kinds.TRAIN.result_of(job).left_out) == [image.pk]
    assert active(filled).image_count == 5


def test_a_run_cancelled_at_the_last_moment_changes_nothing(trained, monkeypatch):
    before(monkeypatch, "activate", lambda work, _: control.cancel(work.job))
    assert run_here(kinds.TRAIN, trained).state == "cancelled"
    assert [active(trained)] == list(trained.versions.all()) == [trained.active_version]
    monkeypatch.setattr(deletion, "FOLDER_GRACE", timedelta())
    deletion.sweep_model_folders()
    assert folders.older_than(timedelta()) == {trained.active_version.folder}


def test_an_image_added_during_a_run_is_indexed_with_the_new_version(filled, add_image, monkeypatch):
    late = []
    before(monkeypatch, "activate", lambda *_: late.append(add_image(textured(7), "late").pk))
    run_here(kinds.TRAIN, filled)
    assert [segment.image_ids for segment in active(filled).segments.all()] == [late]


def test_only_a_person_overrides_a_rollback(trained, run_jobs):
    Collection.objects.update(pinned=True)
    runs.start(trained, automatic=True)
    run_jobs()
    assert active(trained).number == 1
    runs.start(trained)
    run_jobs()
    assert active(trained).number == 3


def test_requests_join_the_run_that_is_waiting(filled):
    assert runs.after_upload(filled) == runs.start(filled) == runs.after_upload(filled)
    assert Job.objects.get().arguments == {"automatic": False}


def test_surf_can_be_turned_off(collection, settings):
    assert "surf" in settings_for(collection).descriptors
    settings.USE_SURF = False
    assert "surf" not in settings_for(collection).descriptors


def test_the_corpus_has_neither_trash_nor_test_set(collection, add_image):
    kept = add_image(textured(0), "mug")
    kept.boxes.create(image_class=kept.image_class, x1=0.1, y1=0.2, x2=0.3, y2=0.4)
    add_image(textured(1), role="test")
    add_image(textured(2), trashed_at=timezone.now())
    [example] = corpus_of(collection).examples
    assert (example.image_id, example.boxes) == (kept.pk, (Box(kept.image_class_id, 0.1, 0.2, 0.3, 0.4),))


def test_copies_and_named_groups_stay_together(collection, add_image):
    pictures = [textured(0), textured(0).resize((240, 180)), textured(1), textured(2)]
    for picture, group in zip(pictures, ["", "shoot", "shoot", ""], strict=True):
        add_image(picture, group=group, fingerprint=fingerprint(Picture.of(np.asarray(picture))))
    a, b, c, d = (example.group for example in corpus_of(collection).examples)
    assert a == b == c != d
