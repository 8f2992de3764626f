from datetime import timedelta

import pytest
from django.utils import timezone

from recognition.jobs import control, schedule, workers
from recognition.jobs.work import StepInterrupted, Work
from recognition.models import Job, Step, Worker
from tests.jobs.chores import CHORE, OTHER

pytestmark = pytest.mark.usefixtures("define")


def let_days_pass():
    for model in (Job, Step):
        model.objects.exclude(heartbeat_at=None).update(heartbeat_at=timezone.now() - timedelta(days=2))


def test_a_living_step_is_left_alone(collection, sent):
    job = control.enqueue(CHORE, collection)
    schedule.claim(sent[0])
    workers.recover()
    assert job.steps.get().state == "running"


def test_a_silent_step_is_sent_again_and_its_old_worker_is_told_to_stop(collection, sent):
    control.enqueue(CHORE, collection)
    old = Work(schedule.claim(sent[0]))
    let_days_pass()
    workers.recover()
    assert schedule.claim(sent[1]).attempts == 2
    with pytest.raises(StepInterrupted):
        old.progress(0.5)


def test_a_step_that_always_kills_its_worker_fails_in_the_end(collection, sent):
    job = control.enqueue(CHORE, collection)
    while schedule.claim(sent[-1]):
        let_days_pass()
        workers.recover()
    job.refresh_from_db()
    assert (job.state, len(sent)) == ("failed", 3)
    assert "died 3 times" in job.error


def test_a_lost_message_is_sent_again_but_only_to_idle_workers(collection, sent):
    control.enqueue(CHORE, collection)
    workers.resend("imports")
    assert len(sent) == 1
    let_days_pass()
    workers.resend("imports")
    assert sent == [sent[0]] * 2
    control.enqueue(OTHER, collection)
    schedule.claim(sent[2])
    let_days_pass()
    workers.resend("imports")
    assert len(sent) == 3


def test_a_step_is_not_sent_until_its_queue_has_a_worker(collection, sent, monkeypatch):
    monkeypatch.setattr(workers, "repeat", lambda *args, **options: None)
    workers.unregister("listener")
    job = control.enqueue(CHORE, collection)
    assert sent == []
    workers.register("latecomer", ["imports"])
    assert sent == [job.steps.get().pk]


def test_a_killed_command_does_not_hold_up_the_line(collection, sent):
    killed = control.enqueue(CHORE, collection, for_workers=False)
    schedule.claim(killed.steps.get().pk)
    waiting = control.enqueue(CHORE, collection)
    assert sent == []
    let_days_pass()
    workers.recover()
    killed.refresh_from_db()
    assert (killed.state, sent) == ("failed", [waiting.steps.get().pk])


def test_a_queue_is_missing_once_its_worker_falls_silent(db):
    Worker.objects.create(name="a", queue="imports", seen_at=timezone.now())
    Worker.objects.create(name="b", queue="training", seen_at=timezone.now() - timedelta(days=2))
    assert workers.missing_queues() == ["training", "reports"]
