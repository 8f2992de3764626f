"""One vector an image, compared with all the others."""

from dataclasses import dataclass

import numpy as np

from recognition.vision.features.base import ZERO
from recognition.vision.kernel import kernel


@dataclass(frozen=True, eq=False)
class Vectors:
    """`values` is (images, d), from `signed_bytes`. Only their directions count."""

    values: np.ndarray

    def cosines(self, vector: np.ndarray) -> np.ndarray:
        return _cosines(self.values, vector.astype(np.float32))

    def lengths_of_sums(self, owners: np.ndarray, count: int) -> np.ndarray:
        """For each owner, the length of the sum of its unit vectors; 1 if it has none."""
        shared = np.flatnonzero(np.bincount(owners[owners >= 0], minlength=count) > 1)
        lengths = np.ones(count)
        lengths[shared] = np.linalg.norm(self.sums(owners, count, shared), axis=1)
        return np.maximum(lengths, 1e-6)

    def sums(self, owners: np.ndarray, count: int, chosen: np.ndarray) -> np.ndarray:
        """(chosen, d): for these of the `count` owners, the sum of their unit vectors."""
        places = np.full(count + 1, -1, np.int32)
        places[chosen] = np.arange(len(chosen))
        return sums_by_owner(self.values, places[owners], len(chosen))


@kernel
def sums_by_owner(values: np.ndarray, owners: np.ndarray, count: int) -> np.ndarray:
    """(count, d): the sums of the rows as unit vectors. An owner of -1 is none."""
    sums = np.zeros((count, values.shape[1]), np.float32)
    for row, owner in enumerate(owners):
        if owner >= 0:
            square = np.float32(0)
            for d in range(values.shape[1]):
                square += (np.float32(values[row, d]) - np.float32(ZERO)) ** 2
            scale = np.float32(1 / np.sqrt(square + 1e-6))
            for d in range(values.shape[1]):
                sums[owner, d] += (np.float32(values[row, d]) - np.float32(ZERO)) * scale
    return sums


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
        cosines[row] = dot / np.sqrt(max(square * query_square, 1e-12))
    return cosines
