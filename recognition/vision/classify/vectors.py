"""Small pieces of linear algebra that the encoders share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np


def unit(vectors: np.ndarray) -> np.ndarray:
    """Scales along the last axis to length one. Zero stays zero."""
    return vectors / np.sqrt(np.einsum("...i,...i", vectors, vectors) + 1e-12)[..., None]


@dataclass(frozen=True, eq=False)
class Projection:
    """Onto principal components: `mean` is (d,) and `axes` is (d, kept)."""

    mean: np.ndarray
    axes: np.ndarray

    @classmethod
    def fit(cls, points: np.ndarray, kept: int) -> Projection:
        mean = points.mean(axis=0)
        centred = points - mean
        axes = np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :kept]
        return cls(mean, np.ascontiguousarray(axes, np.float32))

    @cached_property
    def _offset(self) -> np.ndarray:
        return self.mean @ self.axes

    def __call__(self, points: np.ndarray) -> np.ndarray:
        projected = points @ self.axes
        projected -= self._offset
        return projected
