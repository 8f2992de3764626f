"""The area of a photo that is searched, and its coordinates in the whole photo."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np

from recognition.models.results import Area
from recognition.pictures.decoding import decode
from recognition.pictures.picture import Picture


@dataclass(frozen=True)
class Crop:
    """`picture` is `area` of an upright picture of `whole_size` pixels, or with no `area` all of it."""

    picture: Picture
    whole_size: tuple[int, int]
    area: Area | None = None
    detail: Callable[[int], Picture] | None = None
    """Decodes `picture` again at a larger size, for as long as its file is open."""

    @classmethod
    def read(cls, source: Path | BinaryIO, area: Area | None = None) -> Crop:
        detail = partial(decode, source, area=area)
        if area is None:
            picture = decode(source, rough=True)
            return cls(picture, picture.full_size, detail=detail)
        whole_size = decode(source, side=32).full_size
        return cls(decode(source, area=area), whole_size, area, detail)

    @property
    def box(self) -> list[float]:
        return self.pixels([(0, 0), self.picture.full_size]).ravel().tolist()

    def pixels(self, points: object) -> np.ndarray:
        """From pixels of the crop to pixels of the whole."""
        corner = np.multiply(self.area[:2], self.whole_size) if self.area else 0
        return (np.array(points, float).reshape(-1, 2) + corner).round(1)

    def fractions(self, points: np.ndarray) -> np.ndarray:
        """From fractions of the crop to fractions of the whole."""
        return self.pixels(points * self.picture.full_size) / self.whole_size
