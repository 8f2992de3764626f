"""How field values take part in changes, and in undoing them."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import batched
from typing import Any

from recognition import records
from recognition.curation.editing import Editor
from recognition.curation.record import Edit, UndoRecord, existing_ids, in_chunks, rows_of
from recognition.models import Collection, FieldValue, ImageClass, RecordField
from recognition.records import writing

TABLE = FieldValue.__name__
REFERENCES = {"field_id": "RecordField", "image_class_id": "ImageClass", "image_id": "Image"}


def add(editor: Editor, values: list[FieldValue]) -> None:
    """Recorded as edits of empty values, so that undoing spares one that has been edited since."""
    editor.add(values)
    by_text = defaultdict(list)
    for value in values:
        by_text[value.text].append(value.pk)
    editor.record.edits += [
        Edit(table=TABLE, field="text", before="", after=text, ids=ids) for text, ids in by_text.items()
    ]


def merge(editor: Editor, source: ImageClass, target: ImageClass) -> None:
    """`target` keeps its values and its cover, and takes those of `source` where it has none."""
    editor.remove(source.field_values.filter(field__in=target.field_values.values("field")))
    editor.set(source.field_values.all(), "image_class", target.pk)
    covers = records.covers([source.pk, target.pk])
    editor.set(ImageClass.objects.filter(pk=target.pk), "cover", covers.get(target.pk, covers.get(source.pk)))


def copies(owner: writing.Owner, new_ids: Mapping[int, int], destination: Collection) -> list[FieldValue]:
    """Unsaved values for the copies of classes or images, in the destination's fields of the same names."""
    stored = FieldValue.objects.select_related("field").order_by("field_id")
    parts = batched(new_ids, 10_000, strict=False)
    values = [value for part in parts for value in stored.filter(**{f"{owner}__in": part})]
    fields = writing.fields_like(destination, dict.fromkeys(value.field for value in values))
    return [
        writing.new_value(fields[value.field.name], value.text, owner, new_ids[getattr(value, owner)])
        for value in values
    ]


def restore(rows: list[dict[str, Any]]) -> int:
    """Brings back those whose field and owner are there, and have no newer value. Returns how many."""
    for column, table in REFERENCES.items():
        present = {None, *existing_ids(rows_of(table), (row[column] for row in rows if row[column]))}
        rows = [row for row in rows if row[column] in present]
    FieldValue.objects.bulk_create((FieldValue(**row) for row in rows), ignore_conflicts=True)
    return len(existing_ids(FieldValue.objects.all(), (row["id"] for row in rows)))


def parse_again(record: UndoRecord) -> None:
    """Call after undoing: numbers and dates are not recorded, but follow from the text and the field."""
    values = [row["id"] for row in record.removed.get(TABLE, [])] + _edited(record, TABLE)
    for part in in_chunks(FieldValue.objects.all(), values):
        writing.parse_again(part)
    writing.parse_again(FieldValue.objects.filter(field__in=_edited(record, RecordField.__name__)))


def changes_what_is_public(record: UndoRecord) -> bool:
    edited = any(edit.table == RecordField.__name__ and edit.field == "public" for edit in record.edits)
    return edited or any(row["public"] for row in record.removed.get(RecordField.__name__, []))


def _edited(record: UndoRecord, table: str) -> list[int]:
    return [pk for edit in record.edits if edit.table == table for pk in edit.ids]
