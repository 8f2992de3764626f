"""Collections at a glance: their sizes, a few of their pictures, and what they are busy with."""

from dataclasses import dataclass

from django.db.models import Count, Exists, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from recognition import records
from recognition.jobs import kinds
from recognition.jobs.workers import missing_queues
from recognition.models import Collection, Image, ImageClass, Import, Job

COVERS = 5


@dataclass(frozen=True)
class Status:
    image_count: int
    class_count: int
    job: Job | None
    """The oldest job that has not ended."""
    training: Job | None
    """The latest training, however it went."""
    stopped: Job | None
    """That training, if it failed or was cancelled and that still matters."""
    asking: Import | None
    """The oldest import that waits for an answer."""
    no_worker: bool


def status(collection: Collection) -> Status:
    job = collection.jobs.active().last()
    training = collection.jobs.filter(kind=kinds.TRAIN.name).first()
    return Status(
        image_count=collection.images.searchable().count(),
        class_count=collection.classes.count(),
        job=job,
        training=training,
        stopped=if_stopped(training, collection),
        asking=_asking().filter(collection=collection).last(),
        no_worker=job is not None and job.queue in missing_queues(),
    )


def if_stopped(job: Job | None, collection: Collection) -> Job | None:
    """The job, if it failed or was cancelled and nobody has chosen a version since."""
    if job is None or job.state not in (Job.State.FAILED, Job.State.CANCELLED):
        return None
    since = collection.active_version.activated_at if collection.active_version else None
    return None if since and job.finished_at and since > job.finished_at else job


def _asking() -> QuerySet[Import]:
    return Import.objects.filter(question__isnull=False, finished_at=None)


def sizes() -> dict[str, Coalesce]:
    """Annotations for a query of collections."""
    return {
        "image_count": _count(Image.objects.searchable()),
        "class_count": _count(ImageClass.objects.all()),
    }


def _count(rows: QuerySet) -> Coalesce:
    own = rows.filter(collection=OuterRef("pk")).order_by().values("collection")
    return Coalesce(Subquery(own.annotate(count=Count("*")).values("count")), 0)


def _cover_candidates() -> dict[str, Subquery]:
    """The covers of the first classes, then the first images, for collections with few classes."""
    images = Image.objects.searchable().order_by("pk").values("pk")
    of_classes = (
        ImageClass.objects.filter(collection=OuterRef("pk"))
        .annotate(picture=records.cover_of_class())
        .values("picture")
    )
    sources = [of_classes, images.filter(collection=OuterRef("pk"))]
    picks = [Subquery(source[place : place + 1]) for source in sources for place in range(COVERS)]
    return {f"cover_{number}": pick for number, pick in enumerate(picks)}


def cards(collections: QuerySet[Collection]) -> list[dict[str, object]]:
    """What the home page shows of each collection, in one query."""
    candidates = _cover_candidates()
    rows = collections.values(
        "pk",
        "name",
        "active_version",
        **sizes(),
        busy=Exists(Job.objects.active().filter(collection=OuterRef("pk"))),
        asking=Exists(_asking().filter(collection=OuterRef("pk"))),
        **candidates,
    )
    return [
        {**row, "covers": list(dict.fromkeys(filter(None, map(row.get, candidates))))[:COVERS]}
        for row in rows
    ]
