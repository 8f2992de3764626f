"""Notes what an import does as it goes, and takes all of it back as one change, which can be undone too."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Max, QuerySet
from django.utils import timezone
from pydantic import BaseModel

from recognition.curation import classes, values
from recognition.curation.editing import Editor, editing
from recognition.curation.record import Edit, in_chunks, rows_of
from recognition.models import Box, FieldValue, FileOutcome, Image, ImageClass, Import, RecordField
from recognition.models.curation import Change
from recognition.records import writing
from recognition.sources.options import ImportRefused
from recognition.text import counted

Snapshot = dict[tuple[str, str, int], Any]
"""Values by table, field and id."""


class ValueEdit(BaseModel):
    owner: writing.Owner
    owner_id: int
    field_id: int
    before: str
    after: str


class Effects(BaseModel):
    """`added` has ids by their model's name. The edits are of what was there before the import."""

    added: dict[str, list[int]] = {}
    edits: list[Edit] = []
    values: list[ValueEdit] = []


def note(import_: Import, effects: Effects) -> None:
    if any(effects.added.values()) or effects.edits or effects.values:
        import_.effects.create(record=effects.model_dump(mode="json"))


@contextmanager
def noting_classes_and_fields(import_: Import) -> Iterator[None]:
    tables: list[QuerySet] = [import_.collection.classes.all(), import_.collection.fields.all()]
    newer = [rows.filter(pk__gt=rows.aggregate(last=Max("pk", default=0))["last"]) for rows in tables]
    yield
    note(
        import_,
        Effects(added={rows.model.__name__: list(rows.values_list("pk", flat=True)) for rows in newer}),
    )


def snapshot(image_ids: list[int]) -> Snapshot:
    images = Image.objects.filter(pk__in=image_ids).values(
        "pk", "image_class", "unconfirmed", "group", "trashed_at"
    )
    boxes = Box.objects.filter(image__in=image_ids).values("pk", "image_class")
    tables: dict[str, Any] = {"Image": images, "Box": boxes}
    return {
        (table, field, row["pk"]): row[field] for table in tables for row in tables[table] for field in row
    }


def edits_between(before: Snapshot, after: Snapshot) -> list[Edit]:
    ids = defaultdict(list)
    for (table, field, pk), value in before.items():
        if (now := after.get((table, field, pk), value)) != value:
            ids[table, field, value, now].append(pk)
    return [
        Edit(table=table, field=field, before=value, after=now, ids=group)
        for (table, field, value, now), group in ids.items()
    ]


def note_values(import_: Import, owner: writing.Owner, rows: Mapping[int, Mapping[RecordField, str]]) -> None:
    """Call before storing them. Those of a new image need no note, since they all go with it."""
    added = import_.files.filter(outcome=FileOutcome.ADDED, image__in=rows if owner == "image_id" else [])
    ids = rows.keys() - set(added.values_list("image", flat=True))
    stored = FieldValue.objects.filter(**{f"{owner}__in": ids}).values_list(owner, "field", "text")
    held = {(pk, field_id): text for pk, field_id, text in stored}
    edits = [
        ValueEdit(owner=owner, owner_id=pk, field_id=field.pk, before=before, after=text)
        for pk in ids
        for field, text in rows[pk].items()
        if text != (before := held.get((pk, field.pk), ""))
    ]
    note(import_, Effects(values=edits))


def why_not_undoable(import_: Import) -> str:
    if import_.state != "done":
        return "Only an import that has finished can be undone."
    if import_.is_undone:
        return "That import has already been undone."
    if (
        import_.in_place
        and import_.files.filter(outcome__in=[FileOutcome.UPDATED, FileOutcome.REMOVED]).exists()
    ):
        return "A rescan cannot be undone, since it follows what happened to the files."
    return "" if import_.effects.exists() else "That import changed nothing, or is too old to be undone."


def undo(import_: Import, user: User | None = None) -> Change:
    """What it changed in images that were there already is put back, unless someone has changed it since."""
    with editing(import_.collection, user) as editor:
        import_.refresh_from_db()
        if reason := why_not_undoable(import_):
            raise ImportRefused(reason)
        added: dict[str, list[int]] = defaultdict(list)
        for record in import_.effects.order_by("-pk").values_list("record", flat=True).iterator():
            effects = Effects.model_validate(record)
            for table, ids in effects.added.items():
                added[table] += ids
            for edit in effects.edits:
                _revert(editor, edit)
            _revert_values(editor, effects.values)
        for boxes in in_chunks(Box.objects.all(), added["Box"]):
            editor.remove(boxes)
        count = sum(
            _trash(editor, part) for part in in_chunks(import_.collection.images.all(), added["Image"])
        )
        for part in in_chunks(
            import_.collection.classes.filter(images=None, boxes=None), added["ImageClass"]
        ):
            classes.remove_empty(
                editor, ImageClass.objects.filter(pk__in=list(part.values_list("pk", flat=True)))
            )
        editor.remove(import_.collection.fields.filter(pk__in=added["RecordField"], values=None))
        editor.set(import_.files.filter(is_open=True), "is_open", False)
        moved = f", and moved {counted(count, 'image')} to the trash" if count else ""
        import_.undone_by = editor.done(f"Undid the import of {import_}{moved}.")
        import_.save(update_fields=["undone_by"])
        return import_.undone_by


def _trash(editor: Editor, images: QuerySet[Image]) -> int:
    """With none of their labels, which importing the files again, read rightly, would otherwise restore."""
    editor.remove(Box.objects.filter(image__in=images))
    editor.remove(FieldValue.objects.filter(image__in=images))
    for field, empty in (("image_class", None), ("unconfirmed", False), ("group", "")):
        editor.set(images, field, empty)
    # A rescan passes over a file in the trash unless it seems to have changed.
    editor.set(images.exclude(source_path=""), "source_mtime_ns", 0)
    return editor.set(images.filter(trashed_at=None), "trashed_at", timezone.now())


def _revert(editor: Editor, edit: Edit) -> None:
    is_class = edit.field == "image_class" and edit.before is not None
    if not is_class or ImageClass.objects.filter(pk=edit.before).exists():
        editor.set(rows_of(edit.table).filter(**{edit.field: edit.after}), edit.field, edit.before, edit.ids)


def _revert_values(editor: Editor, edits: list[ValueEdit]) -> None:
    """All are of classes, or all of images."""
    if not edits:
        return
    owner, ids = edits[0].owner, {edit.owner_id for edit in edits}
    present = set(rows_of(values.REFERENCES[owner]).filter(pk__in=ids).values_list("pk", flat=True))
    fields = editor.collection.fields.in_bulk()
    stored = FieldValue.objects.filter(**{f"{owner}__in": ids})
    held = {(getattr(value, owner), value.field_id): value for value in stored}
    gone, changed, back = [], [], []
    for edit in (edit for edit in edits if edit.owner_id in present and edit.field_id in fields):
        value = held.get((edit.owner_id, edit.field_id))
        if value is None and not edit.after:
            back.append(writing.new_value(fields[edit.field_id], edit.before, owner, edit.owner_id))
        elif value and value.text == edit.after and edit.before:
            changed.append(value.pk)
            editor.set(stored, "text", edit.before, [value.pk])
        elif value and value.text == edit.after:
            gone.append(value.pk)
    editor.remove(stored.filter(pk__in=gone))
    values.add(editor, back)
    writing.parse_again(stored.filter(pk__in=changed))
