from datetime import timedelta

import pytest
from django.db.models import F

from recognition.curation import changes, images
from recognition.jobs import control, kinds
from recognition.models import Job
from recognition.models.versions import TrainingState
from recognition.training import automatic, drift, runs
from tests.pictures import textured


@pytest.fixture
def learned(add_image, retrain, collection):
    """Twenty images, so that two changes are a tenth."""
    for seed in range(20):
        add_image(textured(seed, (160, 120)), f"thing {seed}")
    retrain(choices={"descriptors": ["sift"]})
    return list(collection.images.order_by("pk"))


def wait(**span):
    """The workers look, the time passes, and they look again. Gives the number of runs waiting."""
    automatic.watch()
    past = timedelta(**span)
    TrainingState.objects.update(changed_at=F("changed_at") - past, waiting_since=F("waiting_since") - past)
    automatic.watch()
    return Job.objects.active().filter(kind=kinds.TRAIN.name).count()


def test_drift_counts_each_kind_of_change(learned, add_image, collection):
    learned[0].boxes.create(image_class=learned[0].image_class, x1=0, y1=0, x2=1, y2=1)
    images.relabel(collection, [learned[1].pk], "other")
    images.trash(collection, [image.pk for image in learned[2:5]])
    add_image(textured(30))
    add_image(textured(31), role="test")
    assert drift.measure(collection) == drift.Drift(1, 20, added=1, removed=3, relabelled=2)


def test_a_small_upload_forces_nothing_and_a_larger_one_retrains(learned, add_image, collection):
    add_image(textured(30))
    assert (runs.after_upload(collection), wait(hours=1)) == (None, 0)
    add_image(textured(31))
    assert runs.after_upload(collection).arguments == {"automatic": True}


def test_it_waits_for_a_pause_and_then_trains_once(learned, collection):
    for image in learned[:3]:
        images.trash(collection, [image.pk])
        assert wait(seconds=50) == 0
    assert automatic.is_waiting(collection)
    assert wait(seconds=20) == 1
    control.cancel(Job.objects.get(kind=kinds.TRAIN.name, state="queued"))
    assert wait(hours=1) == 0


def test_endless_changes_do_not_put_it_off_for_ever(learned, collection):
    images.trash(collection, [image.pk for image in learned[:3]])
    waiting = []
    for _ in range(36):
        collection.mark_changed()
        waiting.append(wait(seconds=50))
    assert waiting == [0] * 35 + [1]


def test_an_undone_change_is_no_drift(learned, collection):
    changes.undo(images.relabel(collection, [image.pk for image in learned], "all one"))
    assert wait(hours=1) == 0


def test_a_classifier_is_retrained_for_a_new_kind(learned, add_image, collection, monkeypatch):
    monkeypatch.setattr(drift, "NEW_CLASS_MIN_IMAGES", 1)
    add_image(textured(30), "new kind")
    assert not drift.measure(collection).is_far
    collection.versions.update(summary={"kinds": True})
    assert drift.measure(collection).is_far
