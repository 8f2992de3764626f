"""Region covariance (Tuzel, Porikli and Meer, 2006), flattened by the matrix logarithm."""

from dataclasses import dataclass
from typing import ClassVar

import cv2
import numpy as np

from recognition.pictures.picture import Picture
from recognition.vision.features.base import Features, Layout
from recognition.vision.features.grid import cell_offsets, gradients, on_grid, sample

PATCH = 16
PIXELS = cell_offsets(PATCH, 1)
NOISE_VARIANCE = 1.0


@dataclass(frozen=True)
class Covariance:
    """How position, Lab colour and the first and second derivatives vary together in a patch."""

    sides: tuple[int, ...] = (200, 112)
    step: int = 12

    name: ClassVar[str] = "covariance"
    title: ClassVar[str] = "Region covariance"
    cost: ClassVar[float] = 5
    layout: ClassVar[Layout] = "grid"

    def extract(self, picture: Picture) -> Features:
        return on_grid(picture, self.sides, PATCH, self.step, _describe)


def _describe(picture: Picture, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    second = [cv2.Sobel(picture.grey, cv2.CV_32F, *order, ksize=1) for order in ((2, 0), (0, 2))]
    planes = np.dstack(
        [cv2.cvtColor(picture.rgb, cv2.COLOR_RGB2Lab), *np.abs([*gradients(picture), *second])]
    )
    positions = np.broadcast_to(PIXELS.astype(np.float32), (len(x), *PIXELS.shape))
    pixels = np.concatenate([positions, sample(planes, x, y, PIXELS)], axis=2)
    pixels -= pixels.mean(axis=1, keepdims=True)
    values, vectors = np.linalg.eigh(pixels.transpose(0, 2, 1) @ pixels / (len(PIXELS) - 1))
    logarithm = (vectors * np.log(np.maximum(values, 0) + NOISE_VARIANCE)[:, None]) @ vectors.transpose(
        0, 2, 1
    )
    rows, columns = np.triu_indices(pixels.shape[2])
    # Each value off the diagonal stands for two, so that distances are those of the whole matrices.
    flat = logarithm[:, rows, columns] * np.where(rows == columns, 1, np.sqrt(2))
    return np.clip(flat * 20 + np.where(rows == columns, 0.5, 128.5), 0, 255).astype(np.uint8)


EXTRACTOR = Covariance()
