"""The networks' patches of a picture, and the grid of them that the head reads."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

import cv2
import numpy as np

from recognition.pictures.picture import Picture
from recognition.vision.classify.vectors import Projection, unit
from recognition.vision.features.base import ZERO, Extractor, Features, Layout, signed_bytes
from recognition.vision.networks.dinov2 import DINOV2, PATCHES
from recognition.vision.networks.siglip import GRID, SIGLIP
from recognition.vision.networks.weights import WEIGHTS

DINOV2_AXES, SIGLIP_AXES = 160, 96
PATCHES_SAMPLED = 12_000


@dataclass(frozen=True)
class Patches:
    """A descriptor a patch, row by row. A frame's x and y are its column and row."""

    network: str
    count: int
    weights: str

    name: ClassVar[str] = "patches"
    title: ClassVar[str] = "Patches"
    cost: ClassVar[float] = 300
    layout: ClassVar[Layout] = "grid"

    def extract(self, picture: Picture) -> Features:
        is_siglip = self.network == SIGLIP.name
        grid = SIGLIP(picture).reshape(GRID, GRID, -1) if is_siglip else DINOV2.patches(picture, self.count)
        rows, columns = np.indices(grid.shape[:2], np.float32).reshape(2, -1)
        frames = np.column_stack([columns, rows, np.ones_like(rows), np.zeros_like(rows)])
        return Features(frames, signed_bytes(grid.reshape(len(frames), -1)), grid.shape[1::-1])


COARSE, FINE = (Patches(DINOV2.name, count, WEIGHTS[DINOV2.name].sha256) for count in (PATCHES, 3 * PATCHES))
SEMANTIC = Patches(SIGLIP.name, GRID**2, WEIGHTS[SIGLIP.name].sha256)
PATCH_EXTRACTORS: tuple[Extractor, ...] = COARSE, FINE, SEMANTIC


def grid_of(features: Features) -> np.ndarray:
    """(rows, columns, d), each patch of length 1."""
    columns, rows = map(int, features.extent)
    return unit(features.descriptors - np.float32(ZERO)).reshape(rows, columns, -1)


@dataclass(frozen=True, eq=False)
class GridEncoder:
    """DINOv2's patches show where things end, and SigLIP 2's which print and logos matter."""

    dinov2: Projection
    siglip: Projection

    @classmethod
    def fit(cls, coarse: Sequence[Features], semantic: Sequence[Features], seed: int) -> GridEncoder:
        rng = np.random.default_rng(seed)
        return cls(_half_whitening(coarse, DINOV2_AXES, rng), _half_whitening(semantic, SIGLIP_AXES, rng))

    def __call__(self, extract: Callable[[Extractor], Features], patches: Patches) -> np.ndarray:
        grid = self.dinov2(grid_of(extract(patches)))
        return np.dstack([grid, cv2.resize(self.siglip(grid_of(extract(SEMANTIC))), grid.shape[1::-1])])


def _half_whitening(pictures: Sequence[Features], axes: int, rng: np.random.Generator) -> Projection:
    """Principal components, with deviations brought to their square roots and a mean variance of 1."""
    each = -(-PATCHES_SAMPLED // len(pictures))
    points = np.concatenate([rng.permutation(features.descriptors)[:each] for features in pictures])
    points = unit(points - np.float32(ZERO))
    projection = Projection.fit(points, axes)
    deviations = projection(points).std(axis=0) + np.float32(1e-6)
    return Projection(projection.mean, projection.axes / np.sqrt(deviations * deviations.mean()))
