"""Makes fields and values in bulk, with no undo: for imports. People's edits are in `curation.fields`."""

import datetime
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from django.db.models import QuerySet

from recognition.models import Collection, FieldValue, RecordField
from recognition.records import guessing, parsing

MAX_NAME = RecordField._meta.get_field("name").max_length or 0
SETTINGS = ("type", "is_title", "is_barcode", "decimal_comma", "day_first")
"""What a copy of a field keeps."""

Owner = Literal["image_class_id", "image_id"]


def parse(field: RecordField, text: str) -> tuple[float | None, datetime.date | None]:
    """The number and the date that the text stands for in this field."""
    if field.type in (RecordField.Type.NUMBER, RecordField.Type.MONEY):
        amount = parsing.amount(text, field.decimal_comma)
        return amount.value if amount else None, None
    return None, parsing.date(text, field.day_first) if field.type == RecordField.Type.DATE else None


def fits(field: RecordField, text: str) -> bool:
    """Whether the text can be read as the field's type."""
    if field.type == RecordField.Type.LINK:
        return bool(parsing.link(text))
    return field.type == RecordField.Type.TEXT or parse(field, text) != (None, None)


def new_value(field: RecordField, text: str, owner: Owner, pk: int) -> FieldValue:
    number, date = parse(field, text)
    return FieldValue(field=field, text=text, number=number, date=date, **{owner: pk})


def parse_again(values: QuerySet[FieldValue]) -> None:
    """Call after changing their text, or how their field is read."""
    changed = []
    for value in values.prefetch_related("field"):
        if (parsed := parse(value.field, value.text)) != (value.number, value.date):
            value.number, value.date = parsed
            changed.append(value)
    # Many times quicker than `bulk_update`.
    FieldValue.objects.bulk_create(
        changed, update_conflicts=True, update_fields=["number", "date"], unique_fields=["pk"]
    )


def fields_for(collection: Collection, columns: Mapping[str, Sequence[str]]) -> dict[str, RecordField]:
    """The field of each heading. A missing one is made from a look at its cells, unless all are empty."""
    found = _named(collection, columns)
    new = [
        RecordField(name=name, **guessing.settings(name, cells))
        for name, cells in columns.items()
        if name not in found and any(cells)
    ]
    title = guessing.title(field.name for field in new if field.type == RecordField.Type.TEXT)
    for field in new:
        field.is_title = field.name == title
    return found | _create(collection, new)


def fields_like(collection: Collection, examples: Iterable[RecordField]) -> dict[str, RecordField]:
    """The fields with the names of `examples`. A missing one is copied, as a private one."""
    by_name = {field.name: field for field in examples}
    found = _named(collection, by_name)
    new = [
        RecordField(name=name, **{setting: getattr(field, setting) for setting in SETTINGS})
        for name, field in by_name.items()
        if name not in found
    ]
    return found | _create(collection, new)


def _named(collection: Collection, names: Iterable[str]) -> dict[str, RecordField]:
    """Case does not matter, unless two of the names differ only in it."""
    wanted, exact = list(names), {field.name: field for field in collection.fields.all()}
    others = {name.casefold(): field for name, field in exact.items() if name not in wanted}
    found = {name: exact.get(name[:MAX_NAME]) or others.pop(name.casefold(), None) for name in wanted}
    return {name: field for name, field in found.items() if field}


def _create(collection: Collection, new: list[RecordField]) -> dict[str, RecordField]:
    has_title, made = collection.fields.filter(is_title=True).exists(), dict[str, RecordField]()
    by_name = {field.name: made.setdefault(field.name[:MAX_NAME], field) for field in new}
    for name, field in made.items():
        field.collection, field.name, field.is_title = collection, name, field.is_title and not has_title
    RecordField.objects.bulk_create(made.values())
    return by_name


def store(owner: Owner, rows: Mapping[int, Mapping[RecordField, str]]) -> set[int]:
    """An empty text clears its value. Returns the ids of the classes or images that changed."""
    stored = FieldValue.objects.filter(**{f"{owner}__in": rows}).values_list(owner, "field", "pk", "text")
    held = {(pk, field_id): (value_id, text) for pk, field_id, value_id, text in stored}
    changed, stale, new = set(), [], []
    for pk, cells in rows.items():
        for field, text in cells.items():
            value_id, before = held.get((pk, field.pk), (None, ""))
            if text != before:
                changed.add(pk)
                stale += [value_id] if value_id else []
                new += [new_value(field, text, owner, pk)] if text else []
    FieldValue.objects.filter(pk__in=stale).delete()
    FieldValue.objects.bulk_create(new)
    return changed


def columns_of(rows: Iterable[Mapping[str, str]]) -> dict[str, list[str]]:
    columns: dict[str, list[str]] = {}
    for row in rows:
        for heading, text in row.items():
            columns.setdefault(heading, []).append(text)
    return columns
