"""What happens around the end of a training is told as it happened."""

import pytest
from django.urls import reverse
from pytest_django.asserts import assertContains, assertNotContains

from recognition.jobs import control, schedule
from recognition.jobs.inline import run_to_end
from recognition.jobs.running import run_step
from recognition.jobs.work import StepInterrupted
from recognition.training import pruning, runs, switching


@pytest.fixture
def first(filled, retrain):
    return retrain(choices={"descriptors": ["sift"]})


@pytest.mark.parametrize("failure", [OSError("no room"), StepInterrupted()])
def test_a_run_whose_version_is_in_use_is_done(filled, retrain, ask, monkeypatch, failure):
    def prune(collection):
        control.cancel(collection.jobs.get(kind="train"))
        raise failure

    monkeypatch.setattr(pruning, "prune", prune)
    retrain()
    job = filled.jobs.get(kind="train")
    assert (job.error, ask(0)) == ("", ("mug", 1))
    assert ("no room" in job.log) == isinstance(failure, OSError)


@pytest.mark.parametrize("how", ["roll back", "pin"])
def test_a_choice_made_during_a_training_stands(first, retrain, collection, ask, how):
    retrain()
    job = runs.start(collection)
    run_step(schedule.ready_steps(job).get().pk)
    if how == "pin":
        switching.set_pinned(collection, True)
    else:
        switching.activate(first)
    run_to_end(job)
    assert ask(0) == ("mug", 2 if how == "pin" else 1)
    assert "was chosen while this one was training" in collection.versions.get(number=3).held_back


def test_a_retrain_asked_for_after_a_rollback_goes_into_use(first, retrain, collection, ask):
    retrain()
    runs.start(collection)
    switching.activate(first)
    run_to_end(runs.start(collection))
    assert ask(0) == ("mug", 3)


def test_a_cancelled_training_is_shown_until_there_is_another(client, owner, filled, retrain):
    client.force_login(owner)
    pages = [reverse(name, args=[filled.pk]) for name in ("search", "versions", "images")]
    control.cancel(runs.start(filled))
    for page in pages:
        assertContains(client.get(page), "cancelled")
    retrain()
    for page in pages:
        assertNotContains(client.get(page), "cancelled")
