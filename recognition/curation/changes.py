"""The changes made to a collection, and undoing them."""

from collections import Counter
from datetime import timedelta

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import IntegrityError
from django.db.models import Count, QuerySet
from django.utils import timezone

from recognition import access
from recognition.curation import reindexing, values
from recognition.curation.record import Edit, UndoRecord, existing_ids, in_chunks, rows_of
from recognition.errors import UserError
from recognition.locks import curation_lock
from recognition.models import Collection, FieldValue, Image, ImageClass, Role
from recognition.models.curation import Change

KEPT_FOR = timedelta(days=90)
CHANGED_SINCE = "That cannot be undone: what it changed has since been changed again, or deleted for good."
ORIGINALS_GONE = (
    "That move cannot be undone: what it left in the trash has since been deleted, or lacks labels or boxes "
    "that the moved images have. Move them back from the other collection."
)
CLASS_FIELDS = ("image_class", "background_class")


class NotEditorOfBoth(PermissionDenied, UserError):
    pass


def check_may_undo(user: User, change: Change) -> None:
    access.require(user, change.collection, Role.EDITOR)
    if values.changes_what_is_public(UndoRecord.model_validate(change.record)):
        access.require(user, change.collection, Role.OWNER)
    if change.destination and not access.may(user, change.destination, Role.EDITOR):
        raise NotEditorOfBoth("Only an editor of both collections may undo a move.")


def recent(collection: Collection) -> QuerySet[Change]:
    return collection.changes.select_related("user").defer("record")


def undo(change: Change) -> int:
    """Never overrules a later change: returns how many values it left alone for that reason."""
    record, now = UndoRecord.model_validate(change.record), timezone.now()
    touched = [each for each in (change.collection, change.destination) if each]
    with curation_lock():
        if not Change.objects.filter(pk=change.pk, undone_at=None).update(undone_at=now):
            raise UserError("That has already been undone.")
        originals, copies = _moved(record)
        in_copies = _inventory(Image.objects.all(), copies)
        try:
            left = _reverse(record)
        except IntegrityError as error:
            raise UserError(
                "That cannot be undone: another class or field now has the old name, or the title."
            ) from error
        if in_copies - _inventory(Image.objects.live(), originals):
            raise UserError(ORIGINALS_GONE)
        for collection in touched:
            collection.mark_changed()
    change.undone_at = now
    backwards = [edit.model_copy(update={"after": edit.before}) for edit in record.edits]
    for collection in touched:
        reindexing.index_changed(
            collection, UndoRecord(edits=backwards, added=record.added, removed=record.removed)
        )
    return left


def delete_old() -> None:
    Change.objects.filter(created_at__lt=timezone.now() - KEPT_FOR).delete()


def _reverse(record: UndoRecord) -> int:
    _check_possible(record)
    removed = dict(record.removed)
    cleared = removed.pop(values.TABLE, [])
    for table, rows in removed.items():
        stored = rows_of(table)
        stored.bulk_create(stored.model(**row) for row in rows)
    total = sum(len(edit.ids) for edit in record.edits)
    reverted = sum(map(_revert, reversed(record.edits)))
    restored = values.restore(cleared)
    if (total or (cleared and not removed)) and not reverted + restored:
        raise UserError(CHANGED_SINCE)
    for table, ids in sorted(record.added.items(), key=lambda item: item[0] == "ImageClass"):
        for part in in_chunks(_unused(table), ids):
            part.delete()
    values.parse_again(record)
    return total + len(cleared) - reverted - restored


def _check_possible(record: UndoRecord) -> None:
    """All that the old values refer to must still be there, or come back with them."""
    boxes = record.removed.get("Box", [])
    classes = {edit.before for edit in record.edits if edit.field in CLASS_FIELDS}
    classes |= {box["image_class_id"] for box in boxes}
    classes -= {None, *(row["id"] for row in record.removed.get("ImageClass", []))}
    needed = {
        "ImageClass": classes,
        "Image": {box["image_id"] for box in boxes},
        "Box": set(record.added.get("Box", [])),
    }
    if any(len(existing_ids(rows_of(table), ids)) < len(ids) for table, ids in needed.items()):
        raise UserError(CHANGED_SINCE)
    if (
        _has_newer_boxes(record)
        or FieldValue.objects.filter(field__in=record.added.get("RecordField", [])).exists()
    ):
        raise UserError(CHANGED_SINCE)


def _has_newer_boxes(record: UndoRecord) -> bool:
    """The old boxes would lie on top of them, or take their place."""
    added, today, left = set(record.added.get("Box", [])), record.current_boxes(), record.boxes_left
    if left is None:
        replaced_all = "Box" in record.removed and "ImageClass" not in record.removed
        return replaced_all and today.keys() != added
    return any(pk not in left or (pk in added and left[pk] != class_id) for pk, class_id in today.items())


def _moved(record: UndoRecord) -> tuple[list[int], list[int]]:
    """The ids of a move's originals, which went to the trash, and of the copies that it brought in."""
    trashings = [edit for edit in record.edits if edit.field == "trashed_at"]
    originals = [pk for edit in trashings if edit.after for pk in edit.ids]
    return originals, [pk for edit in trashings if originals and not edit.after for pk in edit.ids]


def _inventory(images: QuerySet[Image], ids: list[int]) -> Counter[tuple[str, str]]:
    """For each file: that it is there, whether it has a class, and how many boxes."""
    held = Counter[tuple[str, str]]()
    for part in in_chunks(images.annotate(box_count=Count("boxes")), ids):
        for file, class_id, boxes in part.values_list("content_hash", "image_class", "box_count"):
            held |= Counter(
                {(file, "image"): 1, (file, "class"): int(bool(class_id)), (file, "boxes"): boxes}
            )
    return held


def _revert(edit: Edit) -> int:
    as_left = rows_of(edit.table).filter(**{edit.field: edit.after}, **edit.provided)
    return sum(part.update(**{edit.field: edit.before}) for part in in_chunks(as_left, edit.ids))


def _unused(table: str) -> QuerySet:
    """The rows that may go again if a change added them."""
    if table == values.TABLE:
        return FieldValue.objects.filter(text="")
    if table != "ImageClass":
        return rows_of(table)
    backgrounds = Collection.objects.exclude(background_class=None).values("background_class")
    return ImageClass.objects.filter(images=None, boxes=None, field_values=None, notes="", link="").exclude(
        pk__in=backgrounds
    )
