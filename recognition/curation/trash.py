"""Deleting for good."""

from collections.abc import Collection as Ids
from datetime import timedelta

from django.conf import settings
from django.db.models import Q, QuerySet
from django.utils import timezone

from recognition.curation.record import UndoRecord, in_chunks
from recognition.errors import UserError
from recognition.locks import collection_lock, curation_lock
from recognition.models import Box, Collection, Image
from recognition.models.curation import Change
from recognition.storage import deletion


def empty(collection: Collection, seen: int | None = None) -> int:
    """Cannot be undone. Returns how many images were deleted, which must be the number `seen`, if given."""
    with curation_lock():
        if collection.jobs.active().exists():
            raise UserError("A job is using this collection's images. Empty the trash when it has ended.")
        ids = list(collection.images.exclude(trashed_at=None).values_list("pk", flat=True))
        if seen not in (None, len(ids)):
            raise UserError("The trash has changed since you opened it. Look it over, and empty it again.")
        _delete(ids)
    return len(ids)


def release(images: QuerySet[Image]) -> None:
    """Call before deleting images, so that their files are freed later."""
    deletion.release(images.values_list("content_hash", flat=True))


def delete_old() -> None:
    """Spares an image that was indexed in place while it has a file, or a rescan would add it again."""
    if settings.TRASH_DAYS <= 0:
        return
    limit = timezone.now() - timedelta(days=settings.TRASH_DAYS)
    old = Image.objects.filter(trashed_at__lt=limit, source_mtime_ns=None)
    for collection in Collection.objects.filter(pk__in=old.values("collection")):
        with curation_lock():
            if not collection.jobs.active().exists():
                ids = set(old.filter(collection=collection).values_list("pk", flat=True))
                _delete(ids - _needed_for_undo(collection))


def _needed_for_undo(collection: Collection) -> set[int]:
    """An undone change counts too: it may have put an image back in the trash, with its old date."""
    changes = Change.objects.filter(Q(collection=collection) | Q(destination=collection))
    images, boxes = set[int](), set[int]()
    for record in map(UndoRecord.model_validate, changes.values_list("record", flat=True).iterator(20)):
        images.update(*(edit.ids for edit in record.edits if edit.table == "Image"))
        images.update(box["image_id"] for box in record.removed.get("Box", []))
        boxes.update(record.added.get("Box", []))
    return images.union(
        *(part.values_list("image", flat=True) for part in in_chunks(Box.objects.all(), boxes))
    )


def _delete(ids: Ids[int]) -> None:
    for part in in_chunks(Image.objects.only("pk"), ids):
        release(part)
        part.delete()


def delete_collection(collection: Collection, typed_name: str) -> None:
    """Its jobs stop, and housekeeping frees its files. A folder that was indexed in place is not touched."""
    if typed_name.split() != collection.name.split():
        raise UserError(f"Nothing was deleted. To confirm, give the name exactly: “{collection}”.")
    # Holds off its workers, whose new rows would make the deletion fail.
    with collection_lock(collection.pk):
        release(collection.images.all())
        collection.delete()
