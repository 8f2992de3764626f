"""Starting, cancelling and retrying jobs."""

from typing import Any

from django.contrib.auth.models import User

from recognition.jobs import kinds, schedule
from recognition.models import Collection, Job


def enqueue(
    kind: str,
    collection: Collection,
    arguments: dict[str, Any] | None = None,
    user: User | None = None,
    for_workers: bool = True,
) -> Job:
    definition = kinds.named(kind)
    job = Job(kind=kind, title=definition.title, collection=collection, user=user, arguments=arguments or {})
    job.queue = definition.queue if for_workers else ""
    with schedule.changing(job):
        _start_afresh(job)
    return job


def cancel(job: Job) -> None:
    """A running job ends as soon as its steps notice."""
    with schedule.changing(job):
        Job.objects.active().filter(pk=job.pk).update(cancel_requested=True, stage="Cancelling")
    job.refresh_from_db()


def retry(job: Job) -> None:
    """Hands a failed or cancelled job to the workers again. Any other is left as it is."""
    with schedule.changing(job):
        job.refresh_from_db()
        if job.state in (Job.State.FAILED, Job.State.CANCELLED):
            job.steps.all().delete()
            job.queue = kinds.named(job.kind).queue
            _start_afresh(job)


def _start_afresh(job: Job) -> None:
    job.state, job.progress, job.cancel_requested = Job.State.QUEUED, 0, False
    job.stage = job.error = ""
    job.is_overtaken = False
    job.started_at = job.finished_at = None
    job.save()
    job.steps.create(round=0, title="Starting", weight=1e-6)
