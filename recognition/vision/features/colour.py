"""Colour: the mean and the spread of Lab values in the cells of a patch."""

from dataclasses import dataclass
from typing import ClassVar

import cv2
import numpy as np

from recognition.pictures.picture import Picture
from recognition.vision.features.base import Features, Layout
from recognition.vision.features.grid import cell_offsets, on_grid, sample

CELLS = 2
CELL = 5
# Lightness changes with the light far more than hue does.
LAB_WEIGHTS = np.array([0.2, 2, 2], np.float32)
SPREAD_WEIGHT = 3


@dataclass(frozen=True)
class Colour:
    sides: tuple[int, ...] = (128,)
    step: int = 7

    name: ClassVar[str] = "colour"
    title: ClassVar[str] = "Colour"
    cost: ClassVar[float] = 1
    layout: ClassVar[Layout] = "grid"

    def extract(self, picture: Picture) -> Features:
        return on_grid(picture, self.sides, CELLS * CELL, self.step, _describe)


def _describe(picture: Picture, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    lab = (cv2.cvtColor(picture.rgb, cv2.COLOR_RGB2Lab) - np.float32(128)) * LAB_WEIGHTS
    offsets = cell_offsets(CELLS, CELL)
    mean, square = (sample(cv2.blur(planes, (CELL, CELL)), x, y, offsets) for planes in (lab, lab * lab))
    spread = np.sqrt(np.maximum(square - mean * mean, 0))
    values = np.concatenate([mean + 128.5, spread * SPREAD_WEIGHT], axis=1)
    return np.clip(values, 0, 255).astype(np.uint8).reshape(len(x), -1)


EXTRACTOR = Colour()
