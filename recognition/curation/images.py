"""Changes to many images at once. Ids that are not the collection's are ignored."""

from collections.abc import Iterable

from django.contrib.auth.models import User
from django.db.models import F
from django.utils import timezone

from recognition.curation.editing import Editor, editing
from recognition.curation.record import existing_ids, in_chunks
from recognition.errors import UserError
from recognition.models import Box, Collection, Image
from recognition.models.curation import Change
from recognition.text import counted

GONE = "Those images are no longer there."


def relabel(
    collection: Collection, image_ids: Iterable[int], class_name: str | None, user: User | None = None
) -> Change:
    """Makes the class if need be. None takes their class away."""
    with editing(collection, user) as editor:
        ids = live_ids(collection, image_ids)
        target = None if class_name is None else editor.class_named(class_name)
        count = set_class(editor, ids, target.pk if target else None)
        if not count:
            raise UserError(f"They are in “{target}” already." if target else "They have no class.")
        images = counted(count, "image")
        return editor.done(f"Labelled {images} “{target}”." if target else f"Took the class off {images}.")


def set_role(collection: Collection, image_ids: Iterable[int], role: str, user: User | None = None) -> Change:
    place = {Image.Role.TEST: "the test set", Image.Role.TRAIN: "the collection"}[Image.Role(role)]
    with editing(collection, user) as editor:
        count = editor.set(Image.objects.all(), "role", str(role), live_ids(collection, image_ids))
        if not count:
            raise UserError(f"They are in {place} already.")
        return editor.done(f"Moved {counted(count, 'image')} to {place}.")


def trash(collection: Collection, image_ids: Iterable[int], user: User | None = None) -> Change:
    with editing(collection, user) as editor:
        count = editor.set(Image.objects.all(), "trashed_at", timezone.now(), live_ids(collection, image_ids))
        return editor.done(f"Moved {counted(count, 'image')} to the trash.")


def restore(collection: Collection, image_ids: Iterable[int], user: User | None = None) -> Change:
    with editing(collection, user) as editor:
        count = editor.set(collection.images.all(), "trashed_at", None, image_ids)
        if not count:
            raise UserError("Those images are no longer in the trash.")
        return editor.done(f"Restored {counted(count, 'image')}.")


def live_ids(collection: Collection, image_ids: Iterable[int]) -> list[int]:
    if ids := existing_ids(collection.images.live(), image_ids):
        return ids
    raise UserError(GONE)


def set_class(editor: Editor, image_ids: list[int], class_id: int | None) -> int:
    """As a person's label, so it confirms one that the model gave. Boxes of the image's class follow it."""
    changed = [
        pk
        for part in in_chunks(Image.objects.exclude(image_class=class_id, unconfirmed=False), image_ids)
        for pk in part.values_list("pk", flat=True)
    ]
    if class_id is not None:
        for part in in_chunks(Image.objects.all(), changed):
            own = Box.objects.filter(image__in=part, image_class=F("image__image_class"))
            editor.set(own, "image_class", class_id)
    editor.set(Image.objects.all(), "image_class", class_id, changed)
    editor.set(Image.objects.all(), "unconfirmed", False, changed, image_class=class_id)
    return len(changed)
