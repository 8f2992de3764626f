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
        from sklearn.decomposition import PCA

        # Rows of the mean change no axis, and let a tiny sample have as many as were asked for.
        padding = np.tile(points.mean(axis=0), (max(0, kept + 1 - len(points)), 1))
        with np.errstate(invalid="ignore"):
            pca = PCA(kept, svd_solver="covariance_eigh").fit(np.concatenate([points, padding]))
        return cls(pca.mean_, np.ascontiguousarray(pca.components_.T, np.float32))

    @cached_property
    def _offset(self) -> np.ndarray:
        return self.mean @ self.axes

    def __call__(self, points: np.ndarray) -> np.ndarray:
        projected = points @ self.axes
        projected -= self._offset
        return projected
