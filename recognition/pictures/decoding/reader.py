"""Opens an image, reads no more of it than the size asked for needs, and turns it upright."""

import io
import math
import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np
import pillow_heif
from PIL import ExifTags, Image, JpegImagePlugin, TiffImagePlugin, UnidentifiedImageError

from recognition.pictures.decoding.colour import (
    brighten_deep_colour,
    eight_bit_converter,
    is_deep_colour,
    to_srgb,
)
from recognition.pictures.decoding.limits import (
    BUDGET,
    MEMORY_BYTES,
    UnreadableImage,
    check_file_size,
    check_pixels,
)
from recognition.pictures.picture import WORKING_SIDE, Picture
from recognition.system.outages import raise_if_outage

pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
Image.MAX_IMAGE_PIXELS = None  # `check_pixels` takes its place

# Only these of Pillow's readers see users' files: some of the others start outside programs.
FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "BMP", "GIF", "PPM")
IMAGE_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".avif", ".heic", ".heif", ".hif"}
    | {".tif", ".tiff", ".bmp", ".gif", ".ppm", ".pgm", ".pbm"}
)
# These libraries keep whole frames of their own beside Pillow's.
BYTES_PER_PIXEL = {"WEBP": 16, "AVIF": 12, "HEIF": 10}
OPTIONAL_COMPRESSIONS = ("webp", "tiff_sgilog", "tiff_sgilog24", "tiff_thunderscan")
SAVE_AGAIN = "Save it again as JPEG or PNG."
BAND_PIXELS = 4_000_000
READ_BYTES = 1 << 22
# Up to this factor, interpolating skips no pixel, and is five times as quick as averaging areas.
SLIGHT_SHRINK = 1.6
# SIFT works at this share of the side anyway, and SURF's finest filter spans several such pixels.
ROUGH_SHARE = 0.68

# By EXIF orientation: whether to swap the axes, and then to flip left-right and top-bottom.
TURNS = {
    2: (False, True, False),
    3: (False, True, True),
    4: (False, False, True),
    5: (True, False, False),
    6: (True, True, False),
    7: (True, True, True),
    8: (True, False, True),
}
Turn = tuple[bool, bool, bool]
Area = tuple[float, float, float, float]


def decode(
    source: Path | BinaryIO, side: int = WORKING_SIDE, area: Area | None = None, rough: bool = False
) -> Picture:
    """The upright picture, its longest side at most `side`. It is never enlarged.

    `area` (x1, y1, x2, y2, as shares of the upright picture) gives only that part, whose own size is
    then the `full_size`. Of several frames or pages, the first is read.

    `rough` is for pictures that nobody looks at. A large JPEG is then read at an eighth of its size, which
    needs no inverse DCT, even where that falls a little short of `side`.
    """
    if not isinstance(source, Path):
        return _decode_stream(source, side, area, rough)
    try:
        with source.open("rb") as stream:
            return _decode_stream(stream, side, area, rough)
    except OSError as error:
        raise_if_outage(error)
        raise UnreadableImage(f"The file cannot be opened: {error.strerror}.") from error


def looks_like_image(start: bytes) -> bool:
    """Whether a file's first 32 bytes are those of a format that we read, whatever its name says."""
    Image.init()
    # Plain text may begin like a BMP or PPM file, so those need their suffix.
    checks = (Image.OPEN[name][1] for name in FORMATS if name not in ("BMP", "PPM"))
    return any(check and check(start) is True for check in checks)


@contextmanager
def opened(stream: BinaryIO) -> Iterator[Image.Image]:
    """Whatever goes wrong with the file inside becomes an UnreadableImage."""
    stream.seek(0)
    try:
        with Image.open(stream, formats=FORMATS) as image:
            check_pixels(*image.size)
            yield image
    except UnreadableImage:
        raise
    except UnidentifiedImageError as error:
        raise UnreadableImage(
            "This is not an image that can be read. Use JPEG, PNG, WebP, HEIC, AVIF, TIFF, BMP or GIF."
        ) from error
    except MemoryError:
        raise
    except Exception as error:  # Pillow passes on whatever its parsers raise
        raise_if_outage(error)
        if re.search("unsupported|not supported|not available|unknown raw mode", str(error), re.IGNORECASE):
            raise UnreadableImage(f"This variant of the format is not supported. {SAVE_AGAIN}") from error
        fault = "cut short, as by an interrupted copy" if "truncated" in str(error).lower() else "damaged"
        raise UnreadableImage(f"The image file is {fault}.") from error


def stored_frame(stream: BinaryIO) -> tuple[tuple[int, int], Turn]:
    """The size of the pixels as stored, and how they are turned to be upright. None of them is read."""
    with opened(stream) as image:
        if isinstance(image, TiffImagePlugin.TiffImageFile):  # its size is already the upright one
            tags = image.tag_v2
            return (tags[ExifTags.Base.ImageWidth], tags[ExifTags.Base.ImageLength]), _turn(image)
        return image.size, _turn(image)


def _decode_stream(stream: BinaryIO, side: int, area: Area | None, rough: bool) -> Picture:
    file_size = stream.seek(0, io.SEEK_END)
    check_file_size(file_size)
    with opened(stream) as image:
        return _read(image, stream, file_size, side, area or (0, 0, 1, 1), rough)


def _read(
    image: Image.Image, stream: BinaryIO, file_size: int, side: int, area: Area, rough: bool
) -> Picture:
    width, height = image.size
    cost = width * height * BYTES_PER_PIXEL.get(image.format or "", 4)
    shrink = 1.0
    if isinstance(image, JpegImagePlugin.JpegImageFile):
        shrink = _draft(image, side, _stored_box(area, _turn(image), image.size), rough)
        # A progressive JPEG's coefficients are all held at once, however small the output.
        coefficients = 2 * image.layers * width * height if image.info.get("progressive") else 0
        cost = 4 * image.width * image.height + coefficients
    elif isinstance(image, TiffImagePlugin.TiffImageFile):
        _check_planes(image)
        cost += file_size if image.use_load_libtiff else 0  # it may be read whole before it is unpacked
    is_deep = is_deep_colour(image)
    with BUDGET.reserve(min(2 * cost, max(cost, MEMORY_BYTES)) if is_deep else cost):
        _load(image)
        if is_deep:
            brighten_deep_colour(image, lambda: Image.open(stream, formats=FORMATS))
        turn = _turn(image)  # after loading, as TIFF turns itself and PNG may keep its EXIF last
        x1, y1, x2, y2 = _stored_box(area, turn, (width, height))
        box = (int(x1 / shrink), int(y1 / shrink), math.ceil(x2 / shrink), math.ceil(y2 / shrink))
        size = _fitted(x2 - x1, y2 - y1, min(side, max(box[2] - box[0], box[3] - box[1])))
        small, profile = _reduced(image, box, size), image.info.get("icc_profile")
        if small is not image:
            image.im = Image.new("L", (0, 0)).im  # gives the memory back before the budget does
    rgb = to_srgb(small, profile)
    if small.size != size:
        is_slight = max(small.size) <= SLIGHT_SHRINK * max(size)
        rgb = cv2.resize(rgb, size, interpolation=cv2.INTER_LINEAR if is_slight else cv2.INTER_AREA)
    return Picture(_upright(rgb, turn), (y2 - y1, x2 - x1) if turn[0] else (x2 - x1, y2 - y1))


def _check_planes(image: TiffImagePlugin.TiffImageFile) -> None:
    """Pillow gives noise, and no error, for uncompressed 16-bit colour that is stored a channel at a time."""
    bits = image.tag_v2.get(ExifTags.Base.BitsPerSample, ())
    planar = image.tag_v2.get(ExifTags.Base.PlanarConfiguration) == 2
    if planar and len(bits) > 1 and bits[0] > 8 and not image.use_load_libtiff:
        raise UnreadableImage(
            "This 16-bit TIFF stores each channel apart. Save it with interleaved pixels, or compressed."
        )


def _load(image: Image.Image) -> None:
    """Some cameras leave out a JPEG's end mark. Such a file is whole if its pixels reach the last corner."""
    if not isinstance(image, JpegImagePlugin.JpegImageFile) or image.info.get("progressive"):
        try:
            image.load()
        except OSError as error:
            # The TIFF library is often built without these, and then only says that the data is broken.
            if (method := image.info.get("compression")) in OPTIONAL_COMPRESSIONS:
                raise UnreadableImage(
                    f"This TIFF's compression, {method}, is not supported. {SAVE_AGAIN}"
                ) from error
            raise
        return
    image.decodermaxblock = READ_BYTES
    read, spare_mark = image.fp.read, [b"\xff\xd9"]  # type: ignore[union-attr]
    image.load_read = lambda read_bytes: read(read_bytes) or (spare_mark.pop() if spare_mark else b"")  # type: ignore[method-assign]
    image.load()
    # The decoder paints what it never received mid-grey.
    if not spare_mark and set(np.ravel(image.getpixel((-1, -1)) or 0)) <= {127, 128}:
        raise OSError("truncated")


def _draft(image: Image.Image, side: int, box: tuple[int, int, int, int], rough: bool) -> float:
    """Has JPEG's own scaling do most of the shrinking. Returns the factor that it took."""
    longest = max(box[2] - box[0], box[3] - box[1])
    spare = 8 if rough and longest / 8 >= ROUGH_SHARE * side else max(1, longest // side)
    width, height = image.size
    drafted = image.draft(None, (max(1, width // spare), max(1, height // spare)))
    return round(width / drafted[1][2]) if drafted else 1


def _turn(image: Image.Image) -> Turn:
    try:
        orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
    except SyntaxError, ValueError, struct.error:  # damaged metadata does not spoil the pixels
        orientation = 1
    return TURNS.get(orientation, (False, False, False))


def _stored_box(area: Area, turn: Turn, size: tuple[int, int]) -> tuple[int, int, int, int]:
    """Where an area of the upright picture lies in the pixels as stored. It is never empty."""
    x1, y1, x2, y2 = (min(1.0, max(0.0, share)) for share in area)
    swap, flip_x, flip_y = turn
    if flip_x:
        x1, x2 = 1 - x2, 1 - x1
    if flip_y:
        y1, y2 = 1 - y2, 1 - y1
    if swap:
        x1, y1, x2, y2 = y1, x1, y2, x2
    width, height = size
    left, top = min(round(x1 * width), width - 1), min(round(y1 * height), height - 1)
    return left, top, max(left + 1, round(x2 * width)), max(top + 1, round(y2 * height))


def _fitted(width: int, height: int, side: int) -> tuple[int, int]:
    scale = min(1, side / max(width, height))
    return max(1, round(width * scale)), max(1, round(height * scale))


def _reduced(image: Image.Image, box: tuple[int, int, int, int], size: tuple[int, int]) -> Image.Image:
    """`box` in eight bits, shrunk to a few times `size`, band by band so that no full-size copy is made."""
    convert = eight_bit_converter(image)
    left, top, right, bottom = box
    step = max(1, max(right - left, bottom - top) // (2 * max(size)))
    if step == 1:
        return convert(image if box == (0, 0, *image.size) else image.crop(box))
    rows = step * max(1, BAND_PIXELS // ((right - left) * step))
    mode = convert(image.crop((0, 0, 1, 1))).mode
    small = Image.new(mode, (math.ceil((right - left) / step), math.ceil((bottom - top) / step)))
    for y in range(top, bottom, rows):
        band = convert(image.crop((left, y, right, min(y + rows, bottom))))
        small.paste(band.reduce(step), (0, (y - top) // step))
    return small


def _upright(rgb: np.ndarray, turn: Turn) -> np.ndarray:
    swap, flip_x, flip_y = turn
    if swap:
        rgb = cv2.transpose(rgb)
    if flip_x:
        rgb = cv2.flip(rgb, 1)
    return cv2.flip(rgb, 0) if flip_y else rgb
