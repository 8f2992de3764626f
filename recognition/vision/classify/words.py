"""Encodings over a flat vocabulary: word counts, a spatial pyramid of counts, and LLC."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from recognition.vision.classify.sampling import some_descriptors
from recognition.vision.classify.settings import Encoding
from recognition.vision.classify.vectors import unit
from recognition.vision.classify.view import View
from recognition.vision.features.dense import DenseSift, Patches
from recognition.vision.features.sift import Sift
from recognition.vision.features.surf import Surf
from recognition.vision.kmeans import kmeans, nearest_centre

POINTS = 50_000
PYRAMID = {1: 0.25, 2: 0.25, 4: 0.5}
"""Cells a side, and the weight that Lazebnik's pyramid match gives to that level."""
NEIGHBOURS = 5
DENSE = DenseSift(area=40_000, levels=3)


def llc_codes(descriptors: np.ndarray, words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each descriptor's nearest words (n, k), and the weights, summing to one, that best rebuild it."""
    count = min(NEIGHBOURS, len(words))
    distances = np.square(words).sum(axis=1) / 2 - descriptors @ words.T
    near = np.argpartition(distances, count - 1, axis=1)[:, :count]
    offsets = words[near] - descriptors[:, None]
    gram = (offsets @ offsets.transpose(0, 2, 1)).astype(np.float64)
    gram += np.eye(count) * (1e-4 * np.trace(gram, axis1=1, axis2=2) + 1e-12)[:, None, None]
    codes = np.linalg.solve(gram, np.ones(count))
    return near, (codes / codes.sum(axis=1, keepdims=True)).astype(np.float32)


def _patches(view: View, encoding: Encoding, surf: bool) -> Patches:
    if encoding == "counts":
        return view.extracted(Surf() if surf else Sift())
    return view.patches(DENSE)


@dataclass(frozen=True, eq=False)
class WordEncoder:
    """Plain counts are of keypoints: SURF's, or SIFT's without `surf`. The pyramids are of dense SIFT."""

    words: np.ndarray
    encoding: Encoding
    surf: bool

    @classmethod
    def fit(
        cls,
        views: Iterable[View],
        count: int,
        rng: np.random.Generator,
        size: int,
        encoding: Encoding,
        surf: bool,
    ) -> WordEncoder:
        """Learns up to `size` words from `count` views."""
        sample = np.concatenate(
            [some_descriptors(_patches(view, encoding, surf), POINTS // count, rng) for view in views]
        )
        if not len(sample):
            sample = np.zeros((1, sample.shape[1]), np.float32)
        return cls(kmeans(sample, size, int(rng.integers(2**31))), encoding, surf)

    def describe(self, view: View) -> list[Patches]:
        return [_patches(view, self.encoding, self.surf)]

    def encode(self, described: Sequence[Patches]) -> np.ndarray:
        (patches,) = described
        if self.encoding == "llc":
            near, codes = llc_codes(patches.descriptors, self.words)
            return np.concatenate([self._strongest(patches, near, codes, side) for side in PYRAMID])
        words = nearest_centre(patches.descriptors, self.words)
        if self.encoding == "counts":
            return self._counts(patches, words, 1)
        return np.concatenate([self._counts(patches, words, side) * PYRAMID[side] for side in PYRAMID])

    def normalize(self, encodings: np.ndarray) -> np.ndarray:
        """Counts are Laplace-smoothed first. In a pyramid most bins are empty, so roots serve better."""
        if self.encoding == "counts":
            return unit(encodings + 1)
        return unit(np.sqrt(encodings) if self.encoding == "pyramid" else encodings)

    def _counts(self, patches: Patches, words: np.ndarray, side: int) -> np.ndarray:
        bins = patches.cells(side) * len(self.words) + words
        return np.bincount(bins, minlength=side * side * len(self.words)).astype(np.float32)

    def _strongest(self, patches: Patches, near: np.ndarray, codes: np.ndarray, side: int) -> np.ndarray:
        pooled = np.zeros(side * side * len(self.words), np.float32)
        np.maximum.at(pooled, (patches.cells(side)[:, None] * len(self.words) + near).ravel(), codes.ravel())
        return pooled
