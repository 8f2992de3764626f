"""One descriptor an image, compared with all the others."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from recognition.vision.features.base import Features
from recognition.vision.features.learned import ZERO
from recognition.vision.kernel import kernel


@dataclass(frozen=True, eq=False)
class Vectors:
    """`values` is (images, d) uint8, with 128 for zero."""

    values: np.ndarray

    @classmethod
    def build(cls, images: Iterable[Features]) -> "Vectors":
        return cls(np.concatenate([features.descriptors[:1] for features in images]))

    def cosines(self, descriptor: np.ndarray) -> np.ndarray:
        return _cosines(self.values, descriptor.astype(np.float32) - ZERO)


@kernel
def _cosines(values: np.ndarray, query: np.ndarray) -> np.ndarray:
    cosines = np.empty(len(values))
    query_square = np.square(query).sum()
    for row in range(len(values)):
        dot = square = np.float32(0)
        for d in range(len(query)):
            value = np.float32(values[row, d]) - np.float32(ZERO)
            dot += value * query[d]
            square += value * value
        cosines[row] = dot / np.sqrt(max(square * query_square, 1))
    return cosines
