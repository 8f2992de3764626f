"""Makes the sample collection. Its photos are credited as scikit-image and scikit-learn credit them."""

import io
from dataclasses import dataclass
from importlib.resources import files
from itertools import count

import PIL.Image
from django.contrib.auth.models import User

from recognition import access
from recognition.locks import curation_lock
from recognition.models import Collection, Image, Role
from recognition.pictures.decoding import decode
from recognition.pictures.fingerprint import fingerprint
from recognition.storage import originals
from recognition.training import runs

NAME = "Sample"


@dataclass(frozen=True)
class Photo:
    label: str
    file: str
    credit: str
    package: str = "recognition.sample.pictures"

    def read(self) -> bytes:
        return (files(self.package) / self.file).read_bytes()

    def open(self) -> PIL.Image.Image:
        return PIL.Image.open(io.BytesIO(self.read())).convert("RGB")


SKLEARN = "sklearn.datasets.images"

ASTRONAUT = Photo("Astronaut", "astronaut.jpg", "Eileen Collins, by NASA, public domain")
CAT = Photo("Cat", "chelsea.jpg", "Stefan van der Walt, CC0")
COFFEE = Photo("Coffee cup", "coffee.jpg", "Rachel Michetti, CC0")
PALACE = Photo("Palace", "china.jpg", "danielbuechele on Flickr, CC BY 2.0", SKLEARN)
PHOTOS = [
    ASTRONAUT,
    CAT,
    COFFEE,
    PALACE,
    Photo("Flower", "flower.jpg", "danielbuechele, from vultilion on Flickr, CC BY 2.0", SKLEARN),
    Photo("Galaxies", "hubble_deep_field.jpg", "NASA, public domain"),
    Photo("Greek coins", "coins.jpg", "Brooklyn Museum, no known copyright restrictions"),
    Photo("Rocket", "rocket.jpg", "SpaceX, public domain"),
]

# These two are only in the queries.
UNKNOWN = Photo("Photographer", "camera.jpg", "Lav Varshney, CC0")
GROUND = Photo("Gravel", "gravel.jpg", "CC0Textures, CC0")


def create(user: User) -> Collection:
    """Queues its training too. A user who already owns a sample gets that one."""
    images = [_examined(photo) for photo in PHOTOS]
    with curation_lock():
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
