"""DAISY (Tola, Lepetit and Fua, 2010): rings of orientation histograms, more blurred further out."""

from dataclasses import dataclass
from typing import ClassVar

import cv2
import numpy as np

from recognition.pictures.picture import Picture
from recognition.vision.features.base import Features, Layout, root_bytes
from recognition.vision.features.grid import gradients, on_grid, sample

DIRECTIONS = np.array([(np.cos(a), np.sin(a)) for a in np.arange(8) * np.pi / 4], np.float32)
PETALS = np.array([(np.cos(a), np.sin(a)) for a in np.arange(6) * np.pi / 3])
RADIUS = 10


@dataclass(frozen=True)
class Daisy:
    """A centre and two rings of six histograms, each of eight directions."""

    sides: tuple[int, ...] = (200, 128)
    step: int = 9

    name: ClassVar[str] = "daisy"
    title: ClassVar[str] = "DAISY"
    cost: ClassVar[float] = 4
    layout: ClassVar[Layout] = "grid"

    def extract(self, picture: Picture) -> Features:
        return on_grid(picture, self.sides, 2 * RADIUS, self.step, _describe)


def _describe(picture: Picture, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    planes = np.maximum(np.dstack(gradients(picture)) @ DIRECTIONS.T, 0)
    inner_offsets = np.rint(np.vstack([(0, 0), PETALS * RADIUS / 2])).astype(int)
    inner = sample(cv2.GaussianBlur(planes, (0, 0), RADIUS / 4), x, y, inner_offsets)
    outer = sample(cv2.GaussianBlur(planes, (0, 0), RADIUS / 2), x, y, np.rint(PETALS * RADIUS).astype(int))
    return root_bytes(np.concatenate([inner, outer], axis=1).reshape(len(x), -1))


EXTRACTOR = Daisy()
