"""Upright pixels, and the way back to the coordinates of the file that they came from."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

WORKING_SIDE = 640

Corners = tuple[float, float, float, float]
"""x1, y1, x2, y2 as shares of the upright picture's width and height."""


@dataclass(frozen=True, eq=False)
class Picture:
    """`rgb` is (height, width, 3) uint8. `full_size` is the upright original's (width, height)."""

    rgb: np.ndarray
    full_size: tuple[int, int]
    _smaller: dict[int, Picture] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, rgb: np.ndarray) -> Picture:
        return cls(rgb, (rgb.shape[1], rgb.shape[0]))

    @property
    def size(self) -> tuple[int, int]:
        return self.rgb.shape[1], self.rgb.shape[0]

    @cached_property
    def grey(self) -> np.ndarray:
        return cv2.cvtColor(self.rgb, cv2.COLOR_RGB2GRAY)

    @cached_property
    def opaque(self) -> np.ndarray:
        """With an alpha channel, by which a warp shows what lay outside the picture."""
        return cv2.cvtColor(self.rgb, cv2.COLOR_RGB2RGBA)

    def cropped(self, corners: Corners) -> Picture:
        """At least one pixel, however small the part."""
        x1, y1, x2, y2 = np.multiply(corners, self.size * 2)
        return Picture.of(np.ascontiguousarray(self.rgb[int(y1) : math.ceil(y2), int(x1) : math.ceil(x2)]))

    def resized(self, scale: float) -> Picture:
        return Picture(_resized(self.rgb, scale), self.full_size)

    def grey_at(self, side: int) -> np.ndarray:
        """With this longer side, or at full size if that is less. A roughly read picture is enlarged."""
        side = min(side, max(self.full_size))
        return self.grey if max(self.size) == side else _resized(self.grey, side / max(self.size))

    def mirrored(self) -> Picture:
        return Picture(cv2.flip(self.rgb, 1), self.full_size)

    def within(self, side: int) -> Picture:
        """This picture, shrunk if need be so that neither side is longer than `side`."""
        if max(self.size) <= side:
            return self
        if side not in self._smaller:
            self._smaller[side] = self.resized(side / max(self.size))
        return self._smaller[side]


def made_up_picture(size: tuple[int, int] = (640, 480)) -> Picture:
    noise = np.random.default_rng(0).integers(256, size=(48, 64, 3), dtype=np.uint8)
    return Picture.of(cv2.resize(noise, size, interpolation=cv2.INTER_CUBIC))


def _resized(pixels: np.ndarray, scale: float) -> np.ndarray:
    size = [max(1, round(side * scale)) for side in pixels.shape[1::-1]]
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
