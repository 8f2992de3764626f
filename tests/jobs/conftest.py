import pytest
from django.utils import timezone

from recognition.jobs import kinds, schedule
from recognition.jobs.kinds import JobKind, Queue
from recognition.models import Worker


@pytest.fixture
def define(monkeypatch):
    """Makes every job one of a kind with this `run` and `plan`."""

    def define(run=lambda work: None, plan=None):
        monkeypatch.setattr(kinds, "named", lambda name: JobKind("Chore", Queue.IMPORTS, run, plan))

    define()
    return define


@pytest.fixture
def sent(monkeypatch, db):
    """The ids of the steps that have been handed to the broker."""
    step_ids = []
    Worker.objects.create(name="listener", queue=Queue.IMPORTS, seen_at=timezone.now())
    monkeypatch.setattr(schedule, "_send", lambda ids, queue: step_ids.extend(ids))
    monkeypatch.setattr(schedule.transaction, "on_commit", lambda callback: callback())
    return step_ids
