"""Openly licensed photos, credited as scikit-image and scikit-learn do. `pictures/` has the former's."""

import io
from dataclasses import dataclass
from importlib.resources import files

from PIL import Image


@dataclass(frozen=True)
class Photo:
    label: str
    file: str
    credit: str
    package: str = "recognition.sample.pictures"

    def read(self) -> bytes:
        return (files(self.package) / self.file).read_bytes()

    def open(self) -> Image.Image:
        return Image.open(io.BytesIO(self.read())).convert("RGB")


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
