"""Moving images to another collection."""

from collections.abc import Iterable

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone

from recognition.curation import naming, reindexing, values
from recognition.curation.editing import Editor, editing
from recognition.curation.images import live_ids
from recognition.curation.record import in_chunks
from recognition.errors import UserError
from recognition.models import Box, Collection, FieldValue, Image, ImageClass
from recognition.models.curation import Change
from recognition.text import counted


def move(
    collection: Collection, image_ids: Iterable[int], destination: Collection, user: User | None = None
) -> Change:
    """The destination gets copies, with their classes, boxes and fields, and the originals go to the trash.

    No row changes its collection, so a training or an export that is under way loses nothing.
    """
    if destination.pk == collection.pk:
        raise UserError("They are in this collection already.")
    with editing(collection, user) as editor:
        ids, now = live_ids(collection, image_ids), timezone.now()
        held = set(destination.images.live().values_list("content_hash", "role"))
        copies = [
            pk
            for part in in_chunks(Image.objects.all(), ids)
            for pk in _copy(editor, part, destination, held)
        ]
        # The copies come out of the destination's trash, which is where undoing puts them back.
        editor.set(Image.objects.all(), "trashed_at", None, copies)
        editor.set(Image.objects.all(), "trashed_at", now, ids)
        destination.mark_changed()
        summary = f"Moved {counted(len(ids), 'image')} to “{destination}”."
        if known := len(ids) - len(copies):
            summary += f" It already had {known:,} of them."
        change = editor.done(summary, destination)
    reindexing.index_changed(destination, editor.record)
    return change


def _copy(
    editor: Editor, part: QuerySet[Image], destination: Collection, held: set[tuple[str, str]]
) -> list[int]:
    now = timezone.now()
    images = {
        image.pk: image for image in part.order_by("pk") if (image.content_hash, image.role) not in held
    }
    boxes = [box for box in Box.objects.filter(image__in=part).order_by("pk") if box.image_id in images]
    used = {each.image_class_id for each in images.values()} | {box.image_class_id for box in boxes}
    classes = _matching_classes(editor, used, destination)
    for image in images.values():
        image.pk, image.collection, image.trashed_at = None, destination, now
        image.image_class = classes.get(image.image_class_id)
    Image.objects.bulk_create(images.values())
    for box in boxes:
        box.pk, box.image, box.image_class = None, images[box.image_id], classes[box.image_class_id]
    editor.add(boxes)
    new_ids = {pk: image.pk for pk, image in images.items()}
    FieldValue.objects.bulk_create(values.copies("image_id", new_ids, destination))
    for pk, cover in editor.collection.classes.filter(cover__in=part).values_list("pk", "cover"):
        if pk in classes and cover in new_ids and classes[pk].pk in editor.record.added.get("ImageClass", []):
            ImageClass.objects.filter(pk=classes[pk].pk).update(cover=new_ids[cover])
    editor.record_labels(images.values())
    return [image.pk for image in images.values()]


def _matching_classes(
    editor: Editor, ids: set[int | None], destination: Collection
) -> dict[int | None, ImageClass]:
    """For each class, the one of that name in the destination, made if need be."""
    own = [each for each in editor.collection.classes.all() if each.pk in ids]
    theirs = {each.name: each for each in destination.classes.all()}
    respelled = naming.spellings(destination, (each.name for each in own))
    theirs |= {name: theirs[spelling] for name, spelling in respelled.items()}
    missing = {
        each.name: ImageClass(collection=destination, name=each.name, notes=each.notes, link=each.link)
        for each in own
        if each.name not in theirs
    }
    editor.add(missing.values())
    new_ids = {each.pk: missing[each.name].pk for each in own if each.name in missing}
    values.add(editor, values.copies("image_class_id", new_ids, destination))
    theirs |= missing
    return {each.pk: theirs[each.name] for each in own}
