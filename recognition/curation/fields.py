"""Editing a collection's fields, their values, and the covers of its classes."""

from collections.abc import Mapping
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Count, Q, QuerySet

from recognition import access, records
from recognition.curation import naming, values
from recognition.curation.editing import Editor, editing
from recognition.errors import UserError
from recognition.models import Collection, FieldValue, Image, ImageClass, RecordField, Role
from recognition.models.curation import Change
from recognition.records import guessing, writing
from recognition.text import clean_text, counted

Type = RecordField.Type

MAX_FIELDS, MAX_TEXT = 500, 10_000
UNCHANGED = "Nothing was changed."
EXAMPLES = {
    Type.NUMBER: "a number, such as 12.5",
    Type.MONEY: "an amount, such as $4.50 or 1 299,00 kr",
    Type.DATE: "a date, such as 2026-03-14",
    Type.LINK: "a web address, such as https://example.com/mug",
}


def described(collection: Collection) -> QuerySet[RecordField]:
    """Each with its `value_count`, and its `unread_count`: the values that are not a number or a date."""
    is_parsed = Q(type__in=[Type.NUMBER, Type.MONEY, Type.DATE])
    unread = is_parsed & Q(values__number=None, values__date=None)
    counts = {"value_count": Count("values"), "unread_count": Count("values", filter=unread)}
    return collection.fields.annotate(**counts).order_by("pk")


def named(collection: Collection, name: str) -> RecordField:
    if found := _find(collection, clean_text(name)):
        return found
    raise UserError(f"There is no field “{clean_text(name)}”.")


def add(collection: Collection, name: str, kind: str = Type.TEXT, user: User | None = None) -> Change:
    with editing(collection, user) as editor:
        if collection.fields.count() >= MAX_FIELDS:
            raise UserError(f"A collection may have at most {MAX_FIELDS} fields.")
        field = RecordField(collection=collection, name=_free_name(collection, name), type=Type(kind))
        if kind == Type.TEXT:
            field.is_barcode = guessing.settings(field.name, [])["is_barcode"]
            field.is_title = bool(guessing.title([field.name])) and not _titles(collection).exists()
        editor.add([field])
        return editor.done(f"Added the field “{field}”.")


def update(field: RecordField, user: User | None = None, **settings: Any) -> Change:
    """Sets `name`, `public` and any of `writing.SETTINGS`. None leaves one as it is. No text is altered."""
    with editing(field.collection, user) as editor:
        row, old_name = _row(field), field.name
        wanted = {key: value for key, value in settings.items() if value not in (None, getattr(field, key))}
        if "public" in wanted:
            _require_owner(editor)
        if "name" in wanted:
            wanted["name"] = _free_name(field.collection, wanted["name"], field)
        if "type" in wanted:
            texts = list(field.values.values_list("text", flat=True)[: guessing.SAMPLE])
            wanted = guessing.conventions(wanted["type"], texts) | wanted
        if wanted.get("is_title"):
            editor.set(_titles(field.collection), "is_title", False)
        if not sum(editor.set(row, key, value) for key, value in wanted.items()):
            raise UserError(UNCHANGED)
        field.refresh_from_db()
        if wanted.keys() & {"type", "decimal_comma", "day_first"}:
            writing.parse_again(field.values.all())
        return editor.done(_summary(field, old_name, wanted))


def delete(field: RecordField, user: User | None = None) -> Change:
    with editing(field.collection, user) as editor:
        row, count = _row(field), field.values.count()
        if field.public:
            _require_owner(editor)
        editor.remove(field.values.all())
        editor.remove(row)
        return editor.done(f"Deleted the field “{field}” and {counted(count, 'value')}.")


def set_values(
    owner: ImageClass | Image,
    texts: Mapping[RecordField, str],
    user: User | None = None,
    seen: Mapping[RecordField, str] | None = None,
) -> Change:
    """An empty text clears a value, so that an image inherits its class's again.

    `seen` is what a page showed. A value that has changed since then is not overwritten.
    """
    with editing(owner.collection, user) as editor:
        if not type(owner).objects.filter(pk=owner.pk).exists():
            raise UserError(f"“{owner}” is no longer there.")
        changed = [
            field
            for field, text in texts.items()
            if _set(editor, owner, field, text, (seen or {}).get(field))
        ]
        if not changed:
            raise UserError(UNCHANGED)
        what = changed[0].name if len(changed) == 1 else counted(len(changed), "field")
        return editor.done(f"Edited {what} of “{owner}”.")


def set_cover(image_class: ImageClass, image_id: int | None, user: User | None = None) -> Change:
    """None goes back to the first image that was imported."""
    with editing(image_class.collection, user) as editor:
        if image_id and not image_class.images.searchable().filter(pk=image_id).exists():
            raise UserError(
                f"A cover must be an image of “{image_class}”, outside the trash and the test set."
            )
        if not editor.set(ImageClass.objects.filter(pk=image_class.pk), "cover", image_id):
            raise UserError("That is its cover already.")
        return editor.done(f"Changed the cover of “{image_class}”.")


def _set(editor: Editor, owner: ImageClass | Image, field: RecordField, text: str, seen: str | None) -> bool:
    _row(field)
    row = owner.field_values.filter(field=field)
    text, before = _plain(text), _plain(row.values_list("text", flat=True).first() or "")
    if text == before:
        return False
    if seen is not None and _plain(seen) != before:
        now = f"changed {field} to “{before}”" if before else f"cleared {field}"
        raise UserError(f"Someone has {now} since you opened this page. Reload it to edit that.")
    if not text:
        editor.remove(row)
        return True
    _check(field, text)
    if not editor.set(row, "text", text):
        key = "image" if isinstance(owner, Image) else "image_class"
        values.add(editor, [FieldValue(field=field, text=text, **{key: owner})])
    writing.parse_again(row)
    return True


def _plain(text: str) -> str:
    return clean_text(text).replace("\r\n", "\n")


def _check(field: RecordField, text: str) -> None:
    if len(text) > MAX_TEXT:
        raise UserError(f"A value may have at most {MAX_TEXT:,} characters.")
    if not records.fits(field, text):
        raise UserError(f"{field} takes {EXAMPLES[Type(field.type)]}.")


def _row(field: RecordField) -> QuerySet[RecordField]:
    """Also brings `field` up to date."""
    try:
        field.refresh_from_db()
    except RecordField.DoesNotExist as error:
        raise UserError(f"The field “{field}” is no longer there.") from error
    return RecordField.objects.filter(pk=field.pk)


def _titles(collection: Collection) -> QuerySet[RecordField]:
    return collection.fields.filter(is_title=True)


def _require_owner(editor: Editor) -> None:
    """What visitors see is the owners' to decide. A command has no user."""
    if editor.user:
        access.require(editor.user, editor.collection, Role.OWNER)


def _find(collection: Collection, name: str) -> RecordField | None:
    alike = [field for field in collection.fields.all() if naming.folded(field.name) == naming.folded(name)]
    return max(alike, key=lambda field: field.name == name, default=None)


def _free_name(collection: Collection, name: str, field: RecordField | None = None) -> str:
    name = clean_text(name)
    if not 0 < len(name) <= writing.MAX_NAME:
        raise UserError(f"A field needs a name of 1 to {writing.MAX_NAME} characters.")
    if (holder := _find(collection, name)) not in (None, field):
        raise UserError(f"There is already a field “{holder}”.")
    return name


def _summary(field: RecordField, old_name: str, changed: Mapping[str, Any]) -> str:
    if "public" in changed:
        return f"Made “{field}” {'public' if field.public else 'private'}."
    if "name" in changed:
        return f"Renamed the field “{old_name}” to “{field}”."
    if "is_title" in changed:
        return f"“{field}” is {'now' if field.is_title else 'no longer'} the title."
    return f"Edited the field “{field}”."
