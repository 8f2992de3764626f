"""An image file in, upright sRGB pixels out. Every door into the product reads images this way."""

from recognition.pictures.decoding.limits import MAX_FILE_BYTES, MAX_PIXELS, UnreadableImage
from recognition.pictures.decoding.reader import IMAGE_SUFFIXES, decode, looks_like_image, stored_frame

__all__ = [
    "IMAGE_SUFFIXES",
    "MAX_FILE_BYTES",
    "MAX_PIXELS",
    "UnreadableImage",
    "decode",
    "looks_like_image",
    "stored_frame",
]
