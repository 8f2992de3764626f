"""The part of a query that was searched, and the way back to the whole picture."""

from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np

from recognition.pictures.decoding import decode
from recognition.pictures.picture import Picture

Area = tuple[float, float, float, float]
"""x1, y1, x2, y2 as shares of the upright picture's width and height."""


@dataclass(frozen=True)
class Part:
    """`whole` is the upright picture's size, and `corner` the part's place in it, in pixels."""

    picture: Picture
    whole: tuple[int, int]
    corner: tuple[float, float] = (0, 0)

    @classmethod
    def read(cls, source: Path | BinaryIO, area: Area | None = None) -> Part:
        if area is None:
            picture = decode(source, rough=True)
            return cls(picture, picture.full_size)
        width, height = decode(source, side=32).full_size
        return cls(decode(source, area=area), (width, height), (area[0] * width, area[1] * height))

    @property
    def box(self) -> list[float]:
        return self.pixels([(0, 0), self.picture.full_size]).ravel().tolist()

    def pixels(self, points: object) -> np.ndarray:
        """From pixels of the part to pixels of the whole."""
        return (np.array(points, float).reshape(-1, 2) + self.corner).round(1)

    def shares(self, points: np.ndarray) -> np.ndarray:
        """From shares of the part to shares of the whole."""
        return self.pixels(points * self.picture.full_size) / self.whole
