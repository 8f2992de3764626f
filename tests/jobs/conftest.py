from dataclasses import replace

import pytest
from django.utils import timezone

from recognition.jobs import kinds, schedule
from recognition.jobs.kinds import Queue
from recognition.models import Worker
from tests.jobs import chores


@pytest.fixture(autouse=True)
def define(monkeypatch):
    """Makes every job one of a kind with this `run` and `plan`."""

    def define(run=lambda work: None, plan=None):
        monkeypatch.setattr(chores, "run", run)
        monkeypatch.setattr(chores, "plan", plan)
        for kind in (chores.CHORE, chores.OTHER):
            monkeypatch.setitem(
                kinds.BY_NAME, kind.name, replace(kind, plan=plan and f"{chores.__name__}.plan")
            )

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
