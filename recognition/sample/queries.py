"""Pictures to search the sample with: its photos as prints on the ground, a detail, and an unknown thing."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from PIL import Image, ImageEnhance, ImageFilter, ImageOps

from recognition.sample.collection import ASTRONAUT, CAT, COFFEE, GROUND, PALACE, UNKNOWN, Photo

SIZE = (960, 720)
Corners = list[tuple[int, int]]


@dataclass(frozen=True)
class SampleQuery:
    slug: str
    title: str
    draw: Callable[[], Image.Image]


def _prints(*placed: tuple[Photo, Corners]) -> Image.Image:
    """Corners go clockwise from each photo's top left."""
    ground = ImageOps.colorize(ImageOps.fit(GROUND.open(), SIZE).convert("L"), "#4a4036", "#b8a88f")
    scene = ground.filter(ImageFilter.GaussianBlur(4))
    for photo, corners in placed:
        picture = photo.open().convert("RGBA")
        frame = [(0, 0), (picture.width, 0), picture.size, (0, picture.height)]
        homography = cv2.getPerspectiveTransform(np.array(frame, np.float32), np.array(corners, np.float32))
        warped = Image.fromarray(cv2.warpPerspective(np.asarray(picture), homography, SIZE))
        scene.paste(warped, mask=warped)
    return scene


def _tilted() -> Image.Image:
    return _prints((PALACE, [(190, 90), (860, 190), (800, 640), (90, 540)]))


def _pair() -> Image.Image:
    return _prints(
        (ASTRONAUT, [(60, 70), (440, 35), (480, 420), (85, 455)]),
        (COFFEE, [(500, 330), (935, 385), (900, 690), (455, 630)]),
    )


def _detail() -> Image.Image:
    turned = CAT.open().rotate(20, Image.Resampling.BICUBIC).crop((95, 55, 365, 250))
    return ImageEnhance.Brightness(ImageOps.scale(turned, 2)).enhance(0.75)


QUERIES = {
    query.slug: query
    for query in [
        SampleQuery("tilted", "A print, seen at an angle", _tilted),
        SampleQuery("pair", "Two things in one picture", _pair),
        SampleQuery("detail", "A dim, turned close-up", _detail),
        SampleQuery("unknown", "Something not in the collection", UNKNOWN.open),
    ]
}


@cache
def query_picture(slug: str) -> bytes:
    file = io.BytesIO()
    QUERIES[slug].draw().save(file, "JPEG", quality=90)
    return file.getvalue()
