"""Which steps may run, and when a job ends.

The jobs of one kind in one collection run one at a time, in order. Every change of state happens
inside `changing`, which then sends the next steps.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet, Subquery
from django.utils import timezone
from django.utils.module_loading import import_string

from recognition.locks import collection_lock
from recognition.models import Job, Step, Worker

State = Job.State
logger = logging.getLogger(__name__)


@contextmanager
def changing(job: Job) -> Iterator[None]:
    with collection_lock(job.collection_id):
        yield
        waiting = [each for each in _same_kind(job) if not _finish_if_over(each)]
        # A command runs its own job's steps, and goes ahead of the workers' jobs.
        if waiting and all(each.queue for each in waiting):
            _send_ready_steps(min(waiting, key=lambda each: (each.state != State.RUNNING, each.pk)))


def ready_steps(job: Job) -> QuerySet[Step]:
    current_round = job.steps.exclude(state=State.DONE).order_by("round").values("round")[:1]
    return job.steps.filter(state=State.QUEUED, round=Subquery(current_round))


def claim(step_id: int) -> Step | None:
    """Of all who ask for a step, one gets it. None also if it is gone or must wait for another."""
    step = Step.objects.select_related("job__collection").filter(pk=step_id, state=State.QUEUED).first()
    if step is None:
        return None
    job, now = step.job, timezone.now()
    with collection_lock(job.collection_id):
        unfinished = Job.objects.active().filter(pk=job.pk, cancel_requested=False, error="")
        wanted = ready_steps(job).filter(pk=step_id, attempts=step.attempts, job__in=unfinished)
        if Step.objects.filter(job__in=_same_kind(job).exclude(pk=job.pk), state=State.RUNNING).exists():
            wanted.update(heartbeat_at=None)
            return None
        if not wanted.update(state=State.RUNNING, attempts=F("attempts") + 1, heartbeat_at=now):
            return None
        unfinished.update(state=State.RUNNING, stage=step.title, started_at=job.started_at or now)
        job.refresh_from_db(fields=["state", "started_at", "arguments", "result"])
    step.attempts += 1
    return step


def _same_kind(job: Job) -> QuerySet[Job]:
    return Job.objects.active().filter(collection=job.collection_id, kind=job.kind).defer("log", "result")


def _finish_if_over(job: Job) -> bool:
    has_stopped = job.is_stopping and not job.steps.filter(state=State.RUNNING).exists()
    if (has_stopped and job.took_effect) or not job.steps.exclude(state=State.DONE).exists():
        job.state, job.progress, job.error = State.DONE, 1, ""
    elif has_stopped:
        job.state = State.FAILED if job.error else State.CANCELLED
    else:
        return False
    Job.objects.filter(pk=job.pk).update(
        state=job.state, progress=job.progress, error=job.error, stage="", finished_at=timezone.now()
    )
    job.steps.all().delete()
    return True


def _send_ready_steps(job: Job) -> None:
    unsent = list(ready_steps(job).filter(heartbeat_at=None).values_list("pk", flat=True))
    # A worker that starts looks for waiting steps itself.
    if unsent and not job.is_stopping and Worker.objects.filter(queue=job.queue).exists():
        Step.objects.filter(pk__in=unsent).update(heartbeat_at=timezone.now())
        transaction.on_commit(partial(_send, unsent, job.queue))


def _send(step_ids: list[int], queue: str) -> None:
    # Imported late: most commands send nothing, and Celery is slow to load.
    send_steps = import_string(settings.JOB_SENDER)
    try:
        send_steps(step_ids, queue)
    except Exception as error:
        logger.warning("The broker cannot be reached (%s). The job will be sent again.", error)
