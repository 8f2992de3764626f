"""From any of Pillow's modes to the sRGB that a person sees on screen."""

import io
import re
import sys
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, cast

import numpy as np
from PIL import ExifTags, Image, ImageChops, ImageCms, ImageFile

# Ink whose channels are all this bright, on average, cannot be seen on white.
WHITE_INK = 245
DEEP_COLOUR = re.compile(r"RGB[AX]?;16[LBN]")


def eight_bit_converter(image: Image.Image) -> Callable[[Image.Image], Image.Image]:
    """A function that turns any part of `image` into L, RGB, RGBA or CMYK, every part alike."""
    if image.mode.startswith(("I", "F")):
        black, white = _tonal_range(image)
        # Pillow honours a TIFF's "white is zero" only up to eight bits.
        if _tag(image, "PhotometricInterpretation") == 0:
            black, white = white, black
        return partial(_scale_grey, black=black, white=white, clear=image.info.get("transparency"))
    if image.has_transparency_data:
        mode = "RGBA"
    else:
        mode = {"1": "L", "L": "L", "CMYK": "CMYK"}.get(image.mode, "RGB")
    return lambda part: part if part.mode == mode else part.convert(mode)


def is_deep_colour(image: Image.Image) -> bool:
    """Ask before loading, which keeps only the high byte of each 16-bit value."""
    tiles = getattr(image, "tile", [])
    return bool(tiles) and bool(DEEP_COLOUR.fullmatch(str(_raw_mode(tiles[0].args))))


def brighten_deep_colour(image: Image.Image, open_again: Callable[[], ImageFile.ImageFile]) -> None:
    """Scales 8, 10 or 12 bits in a 16-bit colour file from their own range, as `_tonal_range` does grey."""
    peaks = [high for _, high in cast(list[tuple[int, int]], image.getextrema())]
    shift = next((bits for bits in (0, 2, 4) if max(peaks[:3]) < 1 << bits), None)
    if shift is None:
        return
    # Read in the other byte order, the file gives its low bytes.
    low = open_again()
    low.tile = [tile._replace(args=_other_byte_order(tile.args)) for tile in low.tile]
    shifts = [shift if peak < 1 << shift else 8 for peak in peaks]  # alpha may use all 16 bits
    from_high = [min(255, value << (8 - bits)) for bits in shifts for value in range(256)]
    from_low = [value >> bits for bits in shifts for value in range(256)]
    for top in range(0, image.height, 256):
        band = (0, top, image.width, min(top + 256, image.height))
        image.paste(ImageChops.add(image.crop(band).point(from_high), low.crop(band).point(from_low)), band)


def _raw_mode(arguments: Any) -> Any:
    return arguments[0] if isinstance(arguments, tuple) and arguments else arguments


def _other_byte_order(arguments: Any) -> Any:
    mode = _raw_mode(arguments)
    is_little = mode.endswith("L") or (mode.endswith("N") and sys.byteorder == "little")
    other = mode[:-1] + ("B" if is_little else "L")
    return (other, *arguments[1:]) if isinstance(arguments, tuple) else other


def to_srgb(image: Image.Image, profile: bytes | None) -> np.ndarray:
    """(height, width, 3) uint8, from an L, RGB, RGBA or CMYK image."""
    alpha = image.getchannel("A") if image.mode == "RGBA" else None
    if alpha is not None:
        image = image.convert("RGB")
    if profile and (transform := _transform(profile, image.mode)):
        image = transform.apply(image)
    if image.mode != "RGB":
        image = image.convert("RGB")
    if alpha is not None:
        image = Image.composite(image, Image.new("RGB", image.size, _backdrop(image, alpha)), alpha)
    return np.array(image)


def _tonal_range(image: Image.Image) -> tuple[float, float]:
    """The values to show as black and as white, in a grey image of more than eight bits."""
    low, high = np.inf, -np.inf
    for top in range(0, image.height, 256):
        values = np.asarray(image.crop((0, top, image.width, min(top + 256, image.height))))
        if (values := values[np.isfinite(values)]).size:
            low, high = min(low, float(values.min())), max(high, float(values.max()))
    is_signed = _tag(image, "SampleFormat") == (2,) and _tag(image, "BitsPerSample") == (16,)
    # Scientific cameras store 10 or 12 bits in a 16-bit file, which at full scale would be black.
    scales = (1, 255, 65535) if image.mode == "F" else (255, 1023, 4095, 32767 if is_signed else 65535)
    if low >= 0 and high <= scales[-1]:
        return 0, next(scale for scale in scales if high <= scale)
    return low, high if high > low else low + 1


def _tag(image: Image.Image, name: str) -> object:
    """None unless the image is a TIFF."""
    return getattr(image, "tag_v2", {}).get(ExifTags.Base[name])


def _scale_grey(part: Image.Image, black: float, white: float, clear: int | None) -> Image.Image:
    values = np.asarray(part)
    levels = np.nan_to_num((values.astype(np.float32) - black) * (255 / (white - black)))
    grey = Image.fromarray(np.rint(levels.clip(0, 255)).astype(np.uint8))
    if clear is None:
        return grey
    return Image.merge("RGBA", (grey, grey, grey, Image.fromarray((values != clear) * np.uint8(255))))


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None if the profile changes nothing, or is one that viewers ignore: damaged, or for another mode."""
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if mode == "RGB" and ImageCms.getProfileDescription(source).startswith("sRGB"):
            return None
        return ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB")
    except OSError, ImageCms.PyCMSError:
        return None


def _backdrop(image: Image.Image, alpha: Image.Image) -> str:
    cover = np.asarray(alpha, dtype=np.float32)
    ink = float((np.asarray(image).min(axis=2) * cover).sum())
    return "black" if ink > WHITE_INK * cover.sum() else "white"
