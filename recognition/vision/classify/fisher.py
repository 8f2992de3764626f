"""The default encoding: Fisher vectors of shape, edge and colour patches, in a 3 × 3 layout."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from recognition.vision.classify.mixture import Mixture
from recognition.vision.classify.sampling import some_descriptors
from recognition.vision.classify.vectors import Projection
from recognition.vision.classify.view import View
from recognition.vision.features.dense import DenseColour, DenseHog, DenseSift, Patches
from recognition.vision.kernel import kernel

SIDE = 3
POINTS = 40_000
SOURCES = (DenseSift(), DenseHog(), DenseColour())


@dataclass(frozen=True, eq=False)
class Channel:
    """One kind of patch. `weight` is its share of the similarity of two pictures."""

    projection: Projection
    mixture: Mixture
    weight: float

    @classmethod
    def fit(
        cls, descriptors: np.ndarray, depth: int, components: int, weight: float, rng: np.random.Generator
    ) -> Channel:
        projection = Projection.fit(descriptors, depth)
        return cls(projection, Mixture.fit(projection(descriptors), components, rng), weight)

    def encode(self, patches: Patches) -> np.ndarray:
        """(1 + cells, d): the whole picture, then each cell. Power and intra-normalized, against bursts."""
        cells = self.mixture.fisher_vectors(
            self.projection(patches.descriptors), patches.cells(SIDE), SIDE**2
        )
        vectors = np.concatenate([cells.sum(axis=0, keepdims=True), cells])
        return _normalized(vectors, self.weight**0.5).reshape(len(vectors), -1)


@kernel
def _normalized(vectors: np.ndarray, length: float) -> np.ndarray:
    """Signed roots, then one length for each row along the last axis, and `length` for the whole."""
    rows = vectors.reshape(-1, vectors.shape[-1])
    sums = np.zeros(len(rows), np.float32)
    for n in range(len(rows)):
        total = np.float32(0)
        for d in range(rows.shape[1]):
            total += abs(rows[n, d])
        sums[n] = total
    overall = np.float32(length**2 / ((sums / (sums + 1e-12)).sum() + 1e-12))
    result = np.empty_like(rows)
    for n in range(len(rows)):
        scale = overall / (sums[n] + np.float32(1e-12))
        for d in range(rows.shape[1]):
            result[n, d] = np.copysign(np.sqrt(abs(rows[n, d]) * scale), rows[n, d])
    return result


@dataclass(frozen=True, eq=False)
class FisherEncoder:
    sift: Channel
    hog: Channel
    colour: Channel

    @classmethod
    def fit(cls, views: Iterable[View], count: int, rng: np.random.Generator) -> FisherEncoder:
        """Learns from `count` views."""
        samples = [
            [some_descriptors(view.patches(source), POINTS // count, rng) for source in SOURCES]
            for view in views
        ]
        sift, hog, colour = map(np.concatenate, zip(*samples, strict=True))
        return cls(
            Channel.fit(sift, depth=32, components=32, weight=0.42, rng=rng),
            Channel.fit(hog, depth=32, components=32, weight=0.42, rng=rng),
            Channel.fit(colour, depth=16, components=16, weight=0.16, rng=rng),
        )

    def describe(self, view: View) -> list[Patches]:
        return [view.patches(source) for source in SOURCES]

    def encode(self, described: Sequence[Patches]) -> np.ndarray:
        channels = zip((self.sift, self.hog, self.colour), described, strict=True)
        return np.hstack([channel.encode(patches) for channel, patches in channels]).ravel()

    def normalize(self, encodings: np.ndarray) -> np.ndarray:
        return encodings
