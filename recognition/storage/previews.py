"""What pages show in place of an original: an upright JPEG with no metadata, made on first use."""

from typing import BinaryIO, cast

import cv2
from django.core.files.base import ContentFile
from django.core.files.storage import Storage, default_storage, storages

from recognition.models import Query
from recognition.pictures.decoding import decode
from recognition.pictures.picture import Picture
from recognition.storage import originals
from recognition.storage.originals import Stored

THUMBNAIL, PREVIEW, ZOOMED = 400, 1600, 4096
CONTENT_TYPE = "image/jpeg"


def open_preview(stored: Stored, side: int = THUMBNAIL) -> BinaryIO:
    storage, name = _place(stored, side)
    if not storage.exists(name):
        with originals.open_file(stored) as file:
            save_preview(stored, decode(file, side), side)
    return cast(BinaryIO, storage.open(name))


def save_preview(stored: Stored, picture: Picture, side: int = THUMBNAIL) -> None:
    """For a caller that has already decoded the picture at `side` or larger."""
    storage, name = _place(stored, side)
    storage.save(name, ContentFile(as_jpeg(picture, side)))


def as_jpeg(picture: Picture, side: int) -> bytes:
    # Unlike Pillow, OpenCV lets other threads run while it encodes into memory.
    pixels = cv2.cvtColor(picture.within(side).rgb, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()


def _place(stored: Stored, side: int) -> tuple[Storage, str]:
    # A query's previews lie beside it, so that they expire with it.
    if isinstance(stored, Query):
        return default_storage, f"{originals.query_name(stored)}.{side}.jpg"
    return storages["derived"], f"previews/{side}/{stored.content_hash[:2]}/{stored.content_hash}.jpg"
