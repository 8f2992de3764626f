"""Tells the accuracy reports that something they doubted is right."""

from django.contrib.auth.models import User

from recognition.curation.editing import editing
from recognition.errors import UserError
from recognition.models import Image, ImageClass
from recognition.models.curation import Change
from recognition.models.reports import ConfirmedLabel, DistinctClasses


def keep_label(image: Image, shown_class_id: int | None = None, user: User | None = None) -> Change:
    """With `shown_class_id`, refuses if the image has been given another class since."""
    with editing(image.collection, user) as editor:
        image.refresh_from_db(fields=["image_class"])
        if image.image_class_id is None:
            raise UserError(f"“{image}” has no label.")
        if shown_class_id not in (None, image.image_class_id):
            raise UserError(f"“{image}” has since been labelled “{image.image_class}”.")
        earlier = ConfirmedLabel.objects.filter(image=image)
        if not earlier.exists():
            editor.add([ConfirmedLabel(image=image, image_class_id=image.image_class_id)])
        elif not editor.set(earlier, "image_class", image.image_class_id):
            raise UserError("That label has already been kept.")
        return editor.done(f"Kept “{image}” as “{image.image_class}”.")


def mark_different(one: ImageClass, other: ImageClass, user: User | None = None) -> Change:
    if one.pk == other.pk or one.collection_id != other.collection_id:
        raise UserError("Choose two classes of one collection.")
    first, second = sorted([one, other], key=lambda each: each.pk)
    with editing(one.collection, user) as editor:
        if DistinctClasses.objects.filter(first=first, second=second).exists():
            raise UserError("Those two are already marked as different.")
        editor.add([DistinctClasses(first=first, second=second)])
        return editor.done(f"Marked “{one}” and “{other}” as different things.")
