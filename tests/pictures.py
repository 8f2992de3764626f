"""Small generated pictures that have plenty for a feature detector to find."""

import io
from functools import lru_cache

import numpy as np
import zxingcpp
from PIL import Image, ImageDraw, ImageFilter, ImageOps


def textured(seed, size=(320, 240)):
    """Random coloured shapes: the same for the same seed, and unlike those of any other."""
    return _drawn(seed, tuple(size)).copy()


@lru_cache(maxsize=128)
def _drawn(seed, size):
    random = np.random.default_rng(seed)
    picture = Image.new("RGB", size, "grey")
    draw = ImageDraw.Draw(picture)
    for _ in range(size[0] * size[1] // 300):
        corners = random.uniform((0, 0), size) + random.normal(0, random.uniform(4, 16), (3, 2))
        draw.polygon(corners.ravel().tolist(), fill=tuple(random.integers(0, 256, 3).tolist()))
    return picture.filter(ImageFilter.GaussianBlur(0.6))


def another_view(picture, angle=12):
    return picture.rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor="grey")


def shelf(*seeds):
    """`textured(seed)` for each seed, side by side on white, each 320 × 240 and 40 apart."""
    picture = Image.new("RGB", (40 + 360 * len(seeds), 320), "white")
    for place, seed in enumerate(seeds):
        picture.paste(textured(seed), (40 + 360 * place, 40))
    return picture


def encoded(picture, format="JPEG"):
    file = io.BytesIO()
    picture.save(file, format, quality=90)
    return file.getvalue()


def write_folder(folder, classes=("mug", "book", "lamp"), views=2):
    """A folder per class, with views of `textured(n)` for the nth class."""
    for seed, name in enumerate(classes):
        (folder / name).mkdir(parents=True)
        for view in range(views):
            another_view(textured(seed), -8 * view).save(folder / name / f"{name}-{view}.jpg", quality=90)
    return folder


def barcode(text, format="EAN13", bar=3):
    """A label whose narrowest bar is `bar` pixels wide."""
    symbol = zxingcpp.create_barcode(text, getattr(zxingcpp.BarcodeFormat, format))
    bars = Image.fromarray(np.array(symbol.to_image(scale=bar)))
    return ImageOps.expand(bars, 4 * bar, "white").convert("RGB")


def side_by_side(*pictures):
    whole = Image.new("RGB", (sum(p.width + 20 for p in pictures), max(p.height for p in pictures)), "grey")
    for at, picture in enumerate(pictures):
        whole.paste(picture, (sum(p.width + 20 for p in pictures[:at]), 0))
    return whole
