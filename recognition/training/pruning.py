"""Deleting versions. The active one, which is the only one that can be pinned, is never deleted."""

from functools import partial

from django.db import transaction
from django.db.models import QuerySet

from recognition.errors import UserError
from recognition.jobs import control
from recognition.locks import collection_lock
from recognition.models import Collection, IndexSegment, Job, ModelVersion
from recognition.storage import deletion

NEWEST_KEPT = 5
# However many are held back, there is still a version to roll back to.
LAST_USED_KEPT = 2


def delete(version: ModelVersion) -> None:
    with collection_lock(version.collection_id):
        if not _delete(_unused(version.collection).filter(pk=version.pk)):
            raise UserError(f"{version} is in use. Activate another one first.")


def delete_older(collection: Collection) -> int:
    """All versions older than the active one. Returns their number."""
    with collection_lock(collection.pk):
        active = _active(collection)
        return _delete(_unused(collection).filter(number__lt=active.number)) if active else 0


def prune_all() -> None:
    for collection in Collection.objects.all():
        prune(collection)


def prune(collection: Collection) -> None:
    with collection_lock(collection.pk):
        # Nobody asked for an upgrade's version, so it pushes no other out.
        ordinary = collection.versions.exclude(summary__has_key="gains")
        needed = set(collection.jobs.active().values_list("arguments__version", flat=True)) - {None}
        kept = _latest(collection.versions.all()) | _latest(ordinary) | needed
        _delete(_unused(collection).exclude(pk__in=kept))


def _latest(versions: QuerySet[ModelVersion]) -> set[int]:
    ids = versions.values_list("pk", flat=True)
    last_used = ids.exclude(activated_at=None).order_by("-activated_at")
    return {*ids[:NEWEST_KEPT], *last_used[:LAST_USED_KEPT]}


def _active(collection: Collection) -> ModelVersion | None:
    return collection.versions.filter(pk__in=_in_use()).first()


def _unused(collection: Collection) -> QuerySet[ModelVersion]:
    return collection.versions.exclude(pk__in=_in_use())


def _in_use() -> QuerySet:
    return Collection.objects.exclude(active_version=None).values("active_version")


def _delete(versions: QuerySet[ModelVersion]) -> int:
    names = dict(versions.values_list("pk", "folder"))
    if not names:
        return 0
    for job in Job.objects.active().filter(arguments__version__in=list(names)):
        control.cancel(job)
    added = IndexSegment.objects.filter(version__in=names).values_list("folder", flat=True)
    for name in [*names.values(), *added]:
        transaction.on_commit(partial(deletion.delete_model_folder, name), robust=True)
    ModelVersion.objects.filter(pk__in=names).delete()
    return len(names)
