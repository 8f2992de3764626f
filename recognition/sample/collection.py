"""Makes the sample collection."""

import io
from itertools import count

from django.contrib.auth.models import User

from recognition import access
from recognition.locks import taking_turn
from recognition.models import Collection, Image, Role
from recognition.pictures.decoding import decode
from recognition.pictures.fingerprint import fingerprint
from recognition.sample.photos import GROUND, PHOTOS, UNKNOWN, Photo
from recognition.storage import originals
from recognition.training import runs

NAME = "Sample"


def create(user: User) -> Collection:
    """Queues its training too. A user who already owns a sample gets that one."""
    images = [_examined(photo) for photo in PHOTOS]
    with taking_turn():
        if existing := access.collections(user, Role.OWNER).filter(is_sample=True).first():
            return existing
        collection = access.create_collection(_free_name(), user, _description())
        collection.is_sample = True
        collection.save(update_fields=["is_sample"])
        for photo, image in zip(PHOTOS, images, strict=True):
            image.collection, image.content_hash = collection, originals.save(io.BytesIO(photo.read()))
            image.image_class = collection.classes.create(name=photo.label, notes=f"Photo: {photo.credit}.")
        Image.objects.bulk_create(images)
        runs.after_upload(collection, user)
    return collection


def _examined(photo: Photo) -> Image:
    data = photo.read()
    picture = decode(io.BytesIO(data))
    return Image(
        name=photo.file,
        file_size=len(data),
        width=picture.full_size[0],
        height=picture.full_size[1],
        fingerprint=fingerprint(picture),
    )


def _free_name() -> str:
    taken = set(Collection.objects.filter(name__startswith=NAME).values_list("name", flat=True))
    names = (NAME if number == 1 else f"{NAME} {number}" for number in count(1))
    return next(name for name in names if name not in taken)


def _description() -> str:
    credits = "; ".join(f"{photo.label.lower()}: {photo.credit}" for photo in [*PHOTOS, UNKNOWN, GROUND])
    return f"Photos from scikit-image and scikit-learn; the queries are altered copies. Credits: {credits}."
