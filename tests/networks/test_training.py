"""Which networks a run is planned with, and when one starts by itself. No model is built."""

from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps

from recognition import access, networks
from recognition.forms.training import TrainingForm
from recognition.jobs import control
from recognition.jobs.running import run_step
from recognition.models import Collection, Job
from recognition.models.versions import TrainingState
from recognition.networks import fetching
from recognition.training import automatic, runs
from recognition.training.settings import settings_from
from recognition.vision import manifest
from recognition.vision.networks.weights import WEIGHTS, DownloadError
from tests.pictures import textured

BOTH = {"learned", "siglip"}


def add_version(collection, descriptors=("sift",), choices=None, **summary):
    number = collection.versions.count() + 1
    collection.active_version = collection.versions.create(
        number=number,
        folder=f"{collection.pk}-{number}",
        settings={"descriptors": descriptors},
        choices=choices or {},
        summary={"format": manifest.MODEL_FORMAT, **summary},
        image_count=1,
        class_count=1,
        size=0,
        duration=timedelta(),
    )
    collection.training_settings = choices or {}
    collection.save()
    TrainingState.objects.get_or_create(collection=collection)
    return collection.active_version


@pytest.fixture
def shop(collection, add_image):
    """It was trained before the networks arrived."""
    add_image(textured(0, (160, 120)), "mug")
    add_version(collection)
    return collection


@pytest.fixture
def arrive(place):
    return lambda: [place(name) for name in WEIGHTS]


def started():
    """The workers look twice. Gives what each run that they start is for, and cancels it."""
    before = set(Job.objects.values_list("pk", flat=True))
    automatic.watch()
    automatic.watch()
    jobs = list(Job.objects.exclude(pk__in=before))
    for job in jobs:
        control.cancel(job)
    return [job.arguments["gains"] for job in jobs]


def planned(job):
    run_step(job.steps.get().pk)
    job.refresh_from_db()
    return job


def used(choices):
    return set(settings_from(choices).descriptors)


def go_offline(hub):
    hub.stop()
    with pytest.raises(DownloadError):
        list(fetching.follow(networks.missing()))


def test_a_run_uses_the_chosen_networks_that_are_here(place, settings):
    plain = used({})
    assert not plain & BOTH
    assert used({"descriptors": ["sift", "learned"]}) == {"sift"}
    assert used({"descriptors": ["learned"]}) == plain
    place("learned")
    assert used({}) == plain | {"learned"}
    assert used({"descriptors": ["sift"]}) == {"sift"}
    settings.USE_LEARNED = False
    assert used({"descriptors": ["sift", "learned"]}) == {"sift"}


def submitted(earlier, unticked=()):
    data = {name: field.initial for name, field in TrainingForm(None, earlier).fields.items()}
    data["descriptors"] = [name for name in data["descriptors"] if name not in unticked]
    form = TrainingForm(data, earlier)
    assert form.is_valid(), form.errors
    return form.chosen


@pytest.mark.parametrize("switch", [None, False])
def test_choosing_other_descriptors_does_not_give_up_absent_networks(settings, switch):
    settings.USE_LEARNED = switch
    assert submitted({}) == {}
    assert set(submitted({}, ["surf"])["descriptors"]) >= BOTH
    assert set(submitted({"descriptors": ["sift", "learned"]})["descriptors"]) == {"sift", "learned"}


@pytest.mark.parametrize("switch", [None, False])
def test_the_form_offers_the_networks_unless_they_are_turned_off(settings, switch):
    settings.USE_LEARNED = switch
    offered = dict(TrainingForm(None, {}).fields["descriptors"].choices)
    assert offered.keys() & BOTH == (BOTH if switch is None else set())


def test_a_network_can_be_declined_before_it_arrives(shop, arrive):
    add_version(shop, choices=submitted({}, ["siglip"]))
    arrive()
    assert started() == [["learned"]]


def test_one_retrain_waits_for_the_whole_download_and_is_not_repeated(shop, place):
    place("learned")
    assert started() == []
    place("siglip")
    assert started() == [["learned", "siglip"]]
    assert started() == []


def test_a_network_that_comes_alone_is_gained_and_the_other_later(shop, place, hub):
    place("learned")
    go_offline(hub)
    assert started() == [["learned"]]
    add_version(shop, ["sift", "learned"])
    place("siglip")
    assert started() == [["siglip"]]


def test_a_pin_holds_it_off_until_it_is_lifted(shop, arrive):
    arrive()
    Collection.objects.update(pinned=True)
    assert started() == []
    Collection.objects.update(pinned=False)
    assert started() == [["learned", "siglip"]]


def test_a_run_that_was_planned_too_early_is_followed_by_another(shop, arrive):
    job = planned(runs.start(shop))
    assert not BOTH & set(job.result["settings"]["descriptors"])
    arrive()
    assert started() == []
    Job.objects.update(state=Job.State.DONE)
    add_version(shop)
    assert started() == [["learned", "siglip"]]


def test_networks_that_were_turned_off_for_a_while_are_gained_again(shop, arrive, settings):
    arrive()
    assert len(started()) == 1
    settings.USE_LEARNED = False
    control.cancel(planned(runs.start(shop)))
    settings.USE_LEARNED = None
    assert started() == [["learned", "siglip"]]


def test_an_older_format_is_retrained_once_even_without_networks(shop, settings, monkeypatch):
    settings.USE_LEARNED = False
    assert started() == []
    shop.versions.update(summary={})
    monkeypatch.setattr(manifest, "MODEL_FORMAT", 2)
    assert started() == [["format 2"]]
    assert started() == []


def test_collections_take_turns(shop, owner, arrive):
    other = access.create_collection("Other", owner)
    image = shop.images.get()
    other.images.create(name="a.jpg", content_hash=image.content_hash, width=160, height=120)
    add_version(other)
    arrive()
    assert [len(started()) for _ in range(3)] == [1, 1, 0]


def test_a_worker_that_lacks_what_a_retrain_is_for_downloads_it(shop):
    job = planned(runs.start(shop, automatic=True, gains=["learned", "siglip"]))
    assert set(job.result["settings"]["descriptors"]) >= BOTH


def test_a_step_on_a_machine_without_them_fails_with_the_reason(shop, arrive, hub):
    paths = arrive()
    job = planned(runs.start(shop))
    paths[1].unlink()
    hub.stop()
    run_step(job.steps.filter(round=1).first().pk)
    job.refresh_from_db()
    assert job.error.startswith("This training needs SigLIP 2. 127.0.0.1 cannot be reached")


def test_where_they_are_required_a_run_downloads_them_or_fails(shop, hub, settings):
    settings.USE_LEARNED = True
    hub.status = 404
    assert "needs DINOv2 and SigLIP 2" in planned(runs.start(shop)).error
    hub.status = 200
    assert set(planned(runs.start(shop)).result["settings"]["descriptors"]) >= BOTH


@pytest.mark.parametrize(
    ("history", "wanted"),
    [
        ([["sift"]], ["sift", "learned", "siglip"]),
        ([["sift", "learned"]], ["sift", "learned", "siglip"]),
        ([["sift", "learned"], ["sift"]], ["sift"]),
    ],
)
def test_lists_chosen_in_the_first_release_gain_the_networks_unless_one_was_dropped(
    collection, history, wanted
):
    for descriptors in history:
        add_version(collection, descriptors, {"descriptors": descriptors})
    import_module("recognition.migrations.0008_networks").add_networks(apps, None)
    collection = Collection.objects.get()
    assert collection.training_settings == collection.active_version.choices == {"descriptors": wanted}
