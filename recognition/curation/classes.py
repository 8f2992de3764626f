"""Renaming, describing, merging and deleting classes."""

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from django.db.models import QuerySet
from django.utils import timezone

from recognition.curation import naming, values
from recognition.curation.editing import Editor, checked_name, editing
from recognition.curation.images import set_class
from recognition.errors import UserError
from recognition.models import Collection, FieldValue, ImageClass
from recognition.models.curation import Change, MergedClass
from recognition.text import clean_text, counted

MAX_NOTES = 10_000
MAX_LINK = ImageClass._meta.get_field("link").max_length or 0


def named(collection: Collection, name: str) -> ImageClass:
    if found := naming.find(collection, checked_name(name)):
        return found
    raise UserError(f"There is no class “{clean_text(name)}”.")


def update(
    image_class: ImageClass,
    user: User | None = None,
    *,
    name: str | None = None,
    notes: str | None = None,
    link: str | None = None,
    background: bool | None = None,
) -> Change:
    """None leaves a part as it is. A collection has one background class, so marking one unmarks another."""
    with editing(image_class.collection, user) as editor:
        row, old_name = _row(image_class), image_class.name
        if name is not None:
            naming.bind_waiting(image_class)
            editor.set(row, "name", _free_name(image_class, name))
        if notes is not None:
            editor.set(row, "notes", _checked_notes(notes))
        if link is not None:
            editor.set(row, "link", _checked_link(link))
        if background:
            editor.set(Collection.objects.filter(pk=editor.collection.pk), "background_class", image_class.pk)
        elif background is not None:
            _unmark_background(editor, image_class)
        if not editor.record.edits:
            raise UserError("Nothing was changed.")
        image_class.refresh_from_db()
        renamed = image_class.name != old_name
        return editor.done(
            f"Renamed “{old_name}” to “{image_class}”." if renamed else f"Edited “{old_name}”."
        )


def merge(source: ImageClass, target: ImageClass, user: User | None = None) -> Change:
    """`target` takes the images, boxes and notes of `source`, and the link and values that it lacks."""
    if source.pk == target.pk or source.collection_id != target.collection_id:
        raise UserError("Choose another class of the same collection to merge into.")
    with editing(source.collection, user) as editor:
        old, new = _row(source), _row(target)
        count = source.images.live().count()
        values.merge(editor, source, target)
        editor.set(source.images.all(), "image_class", target.pk)
        editor.set(source.boxes.all(), "image_class", target.pk)
        notes = dict.fromkeys(filter(None, [target.notes, source.notes]))
        editor.set(new, "notes", "\n\n".join(notes))
        editor.set(new, "link", target.link or source.link)
        # Were the mark passed on, no search could name the target any more.
        _unmark_background(editor, source)
        naming.bind_waiting(source)
        editor.set(source.merged.all(), "into", target.pk)
        editor.add([MergedClass(former_id=source.pk, into=target)])
        editor.remove(old)
        return editor.done(f"Merged “{source}”, with {counted(count, 'image')}, into “{target}”.")


def delete(image_class: ImageClass, user: User | None = None) -> Change:
    """Its images go to the trash, unlabelled, and its boxes go from every image."""
    with editing(image_class.collection, user) as editor:
        row = _row(image_class)
        count = editor.set(image_class.images.live(), "trashed_at", timezone.now())
        set_class(editor, list(image_class.images.values_list("pk", flat=True)), None)
        editor.remove(image_class.boxes.all())
        remove_empty(editor, row)
        return editor.done(f"Deleted “{image_class}” and {counted(count, 'image')}.")


def remove_empty(editor: Editor, classes: QuerySet[ImageClass]) -> None:
    """For classes that no image or box has any more."""
    editor.set(Collection.objects.filter(background_class__in=classes), "background_class", None)
    editor.remove(MergedClass.objects.filter(into__in=classes))
    editor.remove(FieldValue.objects.filter(image_class__in=classes))
    editor.remove(classes)


def _row(image_class: ImageClass) -> QuerySet[ImageClass]:
    """Also brings `image_class` up to date."""
    try:
        image_class.refresh_from_db()
    except ImageClass.DoesNotExist as error:
        raise UserError(f"The class “{image_class}” is no longer there.") from error
    return ImageClass.objects.filter(pk=image_class.pk)


def _unmark_background(editor: Editor, image_class: ImageClass) -> None:
    editor.set(Collection.objects.filter(background_class=image_class), "background_class", None)


def _free_name(image_class: ImageClass, name: str) -> str:
    name = checked_name(name)
    if (holder := naming.find(image_class.collection, name)) and holder != image_class:
        raise UserError(f"There is already a class “{holder}”. To join the two, merge them.")
    return name


def _checked_notes(notes: str) -> str:
    notes = clean_text(notes).replace("\r\n", "\n")
    if len(notes) > MAX_NOTES:
        raise UserError(f"Notes may have at most {MAX_NOTES:,} characters.")
    return notes


def _checked_link(link: str) -> str:
    """People leave out the https://."""
    link = clean_text(link)
    if not link:
        return ""
    link = link if "://" in link else f"https://{link}"
    if len(link) > MAX_LINK:
        raise UserError(f"A link may have at most {MAX_LINK:,} characters.")
    try:
        URLValidator(schemes=["http", "https"])(link)
    except ValidationError as error:
        raise UserError("The link must be a web address, such as https://example.com/mug.") from error
    return link
