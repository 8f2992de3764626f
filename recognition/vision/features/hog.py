"""Blocks of histograms of oriented gradients (Dalal and Triggs, 2005)."""

from dataclasses import dataclass
from typing import ClassVar

import cv2
import numpy as np

from recognition.pictures.picture import Picture
from recognition.vision.features.base import Features, Layout, root_bytes
from recognition.vision.features.grid import cell_offsets, gradients, on_grid, sample

BINS = 9
CELLS = 3
CELL = 8


@dataclass(frozen=True)
class Hog:
    """3×3 cells of 9 unsigned orientations, under the paper's L1-sqrt norm."""

    sides: tuple[int, ...] = (160, 112)
    step: int = 8

    name: ClassVar[str] = "hog"
    title: ClassVar[str] = "HOG"
    cost: ClassVar[float] = 2
    layout: ClassVar[Layout] = "grid"

    def extract(self, picture: Picture) -> Features:
        return on_grid(picture, self.sides, CELLS * CELL, self.step, _describe)


def _describe(picture: Picture, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    strength, angle = cv2.cartToPolar(*gradients(picture))
    upper_share, lower = np.modf(angle * (BINS / np.pi))
    bins = lower.astype(np.intp)[..., None]
    planes = np.zeros((*strength.shape, BINS), np.float32)
    np.put_along_axis(planes, bins % BINS, (strength * (1 - upper_share))[..., None], axis=2)
    np.put_along_axis(planes, (bins + 1) % BINS, (strength * upper_share)[..., None], axis=2)
    # A tent filter shares each pixel between the cells on either side of it.
    tent = np.bartlett(2 * CELL + 1).astype(np.float32)
    cells = sample(cv2.sepFilter2D(planes, -1, tent, tent), x, y, cell_offsets(CELLS, CELL))
    return root_bytes(np.maximum(cells, 0).reshape(len(x), -1))


EXTRACTOR = Hog()
