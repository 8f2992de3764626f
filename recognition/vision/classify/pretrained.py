"""A classifier on DINOv2's vectors: the encoding, and linear discriminant analysis as format 1 has it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from recognition.vision.classify.vectors import Projection, unit
from recognition.vision.classify.view import View
from recognition.vision.features.base import ZERO
from recognition.vision.features.dense import Patches
from recognition.vision.features.learned import EXTRACTOR, MIDDLE, SUMMARY


@dataclass(frozen=True, eq=False)
class LearnedEncoder:
    """Describes whole pictures only, so the pyramid vote and the detector need another encoder."""

    rows: tuple[int, ...] = (SUMMARY, MIDDLE)

    def describe(self, view: View) -> list[Patches]:
        return [view.extracted(EXTRACTOR)]

    def encode(self, described: Sequence[Patches]) -> np.ndarray:
        return np.concatenate([unit(described[0].descriptors[row] - ZERO) for row in self.rows])

    def normalize(self, encodings: np.ndarray) -> np.ndarray:
        return unit(encodings)


@dataclass(frozen=True, eq=False)
class Discriminant:
    """`whitening` evens out what varies within classes. `centres` is (classes, d), whitened, of length 1."""

    whitening: Projection
    centres: np.ndarray

    def scores(self, vectors: np.ndarray) -> np.ndarray:
        return unit(self.whitening(vectors)) @ self.centres.T
