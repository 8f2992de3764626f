"""A closer look at a large photo: its pixels beyond the working size, and tiles over it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from recognition.pictures.picture import WORKING_SIDE, Picture
from recognition.vision.features.base import Extractor, Features

DETAIL_SIDE = 2560
# From this many pixels a side, a photo in which nothing was found may hide small things.
LARGE_SIDE = 1600

Detail = Callable[[int], Picture]
"""Decodes the same picture again, with at most this longer side."""


@dataclass(frozen=True, eq=False)
class Photo:
    """Boxes are in shares of its width and height, unless they are said to be in pixels."""

    picture: Picture
    detail: Detail | None = None
    extract: Callable[[Extractor], Features] | None = None
    """The picture's features, if there is a cache of them."""

    @property
    def side(self) -> int:
        """The longer side of the most detailed picture that can be had."""
        return min(max(self.picture.full_size), DETAIL_SIDE) if self.detail else max(self.picture.size)

    def crop(self, box: np.ndarray) -> Picture:
        return self._detailed.cropped(tuple(box.clip(0, 1).tolist())).within(WORKING_SIDE)

    def pixels(self, box: np.ndarray) -> np.ndarray:
        return box * (self.picture.full_size * 2)

    def shares(self, pixels: tuple[float, ...]) -> np.ndarray:
        return np.divide(pixels, self.picture.full_size * 2)

    @cached_property
    def _detailed(self) -> Picture:
        return self.detail(self.side) if self.detail and self.side > max(self.picture.size) else self.picture


def tiles(photo: Photo, across: int, overlap: float, min_side: int) -> np.ndarray:
    """(n, 4): squares, `across` of which span the longer side with this overlap, or none if too small."""
    side = 1 / (across - (across - 1) * overlap)
    if side * photo.side < min_side:
        return np.empty((0, 4))
    spans = np.minimum(side * max(photo.picture.size) / np.array(photo.picture.size), 1)
    xs, ys = (
        np.linspace(0, 1 - span, math.ceil((1 - span) / (span * (1 - overlap)) - 1e-6) + 1) for span in spans
    )
    return np.array([(x, y, x + spans[0], y + spans[1]) for y in ys for x in xs]).round(6)
