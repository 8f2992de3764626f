"""Starting, listing, cancelling and retrying jobs."""

from typing import Any

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, QuerySet

from recognition.jobs import kinds, schedule
from recognition.jobs.kinds import JobKind, Payload
from recognition.models import BatchSearch, Collection, Job


def enqueue[A: Payload](
    kind: JobKind[A, Any],
    collection: Collection,
    arguments: A | None = None,
    user: User | None = None,
    for_workers: bool = True,
) -> Job:
    job = Job(kind=kind.name, title=kind.title, collection=collection, user=user)
    job.arguments = (arguments or kind.arguments()).as_json()
    job.queue = kind.queue if for_workers else ""
    with schedule.changing(job):
        _reset(job)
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
            job.queue = kinds.BY_NAME[job.kind].queue
            _reset(job)


def _reset(job: Job) -> None:
    job.state, job.progress, job.cancel_requested = Job.State.QUEUED, 0, False
    job.stage = job.error = ""
    job.is_overtaken = False
    job.started_at = job.finished_at = None
    job.save()
    job.steps.create(round=0, title="Starting", weight=1e-6)


def jobs_in(collections: QuerySet[Collection], user: User) -> QuerySet[Job]:
    """A batch search is private to its sender."""
    private = BatchSearch.objects.filter(job=OuterRef("pk")).exclude(created_by=user)
    return Job.objects.filter(~Exists(private), collection__in=collections).select_related(
        "collection", "user"
    )
