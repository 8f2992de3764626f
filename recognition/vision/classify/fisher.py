"""The default encoding: Fisher vectors of shape, edge and colour patches, in a 3 × 3 layout."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from recognition.vision.classify.mixture import Mixture
from recognition.vision.classify.sampling import some_descriptors
from recognition.vision.classify.vectors import Projection, unit
from recognition.vision.classify.view import View
from recognition.vision.features.dense import DenseColour, DenseHog, DenseSift, Patches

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
    ) -> "Channel":
        projection = Projection.fit(descriptors, depth)
        return cls(projection, Mixture.fit(projection(descriptors), components, rng), weight)

    def encode(self, patches: Patches) -> np.ndarray:
        """(1 + cells, d): the whole picture, then each cell. Roots and per-component norms tame bursts."""
        cells = self.mixture.fisher_vectors(
            self.projection(patches.descriptors), patches.cells(SIDE), SIDE**2
        )
        vectors = np.concatenate([cells.sum(axis=0, keepdims=True), cells])
        vectors = unit(np.copysign(np.sqrt(np.abs(vectors)), vectors))
        return unit(vectors.ravel()).reshape(len(vectors), -1) * self.weight**0.5


@dataclass(frozen=True, eq=False)
class FisherEncoder:
    sift: Channel
    hog: Channel
    colour: Channel

    @classmethod
    def fit(cls, views: Iterable[View], count: int, rng: np.random.Generator) -> "FisherEncoder":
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
