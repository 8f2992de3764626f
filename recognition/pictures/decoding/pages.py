"""The pages of a TIFF."""

import io
from itertools import count
from typing import BinaryIO

from PIL import ExifTags

from recognition.pictures.decoding.limits import BUDGET, check_pixels
from recognition.pictures.decoding.reader import opened

MAX_PAGES = 2000
THUMBNAIL_OR_MASK = 0b101


def further_pages(stream: BinaryIO) -> list[int]:
    """The numbers of the frames that are pages, after the first."""
    frames: list[int] = []
    with opened(stream) as image:
        for frame in count(1) if image.format == "TIFF" else ():
            try:
                image.seek(frame)
            except EOFError:
                break
            except OSError, SyntaxError, ValueError, TypeError:
                return [*frames, frame]  # reading it will say what is wrong
            if not image.getexif().get(ExifTags.Base.NewSubfileType, 0) & THUMBNAIL_OR_MASK:
                frames.append(frame)
            if frame > 10 * MAX_PAGES:
                break
    return frames


def page_as_tiff(stream: BinaryIO, frame: int) -> bytes:
    """A file of that page's upright pixels, none of them changed."""
    with opened(stream) as image:
        image.seek(frame)
        check_pixels(*image.size)
        with BUDGET.reserve(8 * image.width * image.height):
            copy, compression = io.BytesIO(), "group4" if image.mode == "1" else "tiff_adobe_deflate"
            image.copy().save(copy, "TIFF", compression=compression)
    return copy.getvalue()
