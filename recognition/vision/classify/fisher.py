"""The default encoding: Fisher vectors of shape, edge and colour patches, in a 3 × 3 layout."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from recognition.vision.classify.sampling import some_descriptors
from recognition.vision.classify.vectors import Projection
from recognition.vision.classify.view import View
from recognition.vision.features.dense import DenseColour, DenseHog, DenseSift, Patches
from recognition.vision.kernel import kernel

ROUNDS = 10
NEGLIGIBLE = 6.0
"""A component this many nats less likely than the best takes no share of a point."""
SIDE = 3
POINTS = 40_000
SOURCES = (DenseSift(), DenseHog(), DenseColour())


@dataclass(frozen=True, eq=False)
class Mixture:
    """`weights` is (k,); `means` and `variances` are (k, d)."""

    weights: np.ndarray
    means: np.ndarray
    variances: np.ndarray

    @classmethod
    def fit(cls, points: np.ndarray, components: int, rng: np.random.Generator) -> Mixture:
        """Expectation-maximization by the encoding kernel, which is quicker than scikit-learn's."""
        spread = points.var(axis=0) + np.float32(1e-6)
        means = points[rng.choice(len(points), components, replace=len(points) < components)]
        weights = np.full(components, 1 / components, np.float32)
        mixture = cls(weights, means, np.full_like(means, spread.mean() / 4))
        together = np.zeros(len(points), np.int64)
        for _ in range(ROUNDS):
            mass, first, second = (moment[0] for moment in mixture.moments(points, together, 1))
            mass += 1e-3
            means = first / mass[:, None]
            mixture = cls(
                mass / mass.sum(), means, np.maximum(second / mass[:, None] - means**2, spread / 20)
            )
        return mixture

    @cached_property
    def _log_density(self) -> tuple[np.ndarray, np.ndarray]:
        """As a linear function of a point followed by its square."""
        slopes = np.hstack([self.means / self.variances, -0.5 / self.variances])
        offsets = np.log(self.weights) - (np.log(self.variances) + self.means**2 / self.variances).sum(1) / 2
        return np.ascontiguousarray(slopes.T), offsets

    def moments(self, points: np.ndarray, cells: np.ndarray, cell_count: int) -> tuple[np.ndarray, ...]:
        """Per cell, each component's share of the points (k,), of their sum and of their squares (k, d)."""
        slopes, offsets = self._log_density
        powers = np.hstack([points, points * points])
        mass, sums = _soft_assign(powers, powers @ slopes, offsets, cells, cell_count)
        return mass, sums[..., : points.shape[1]], sums[..., points.shape[1] :]

    def fisher_vectors(self, points: np.ndarray, cells: np.ndarray, cell_count: int) -> np.ndarray:
        """(cells, k, 2d): the whitened gradient of the log-likelihood by the means and the deviations."""
        mass, first, second = self.moments(points, cells, cell_count)
        return _gradients(mass, first, second, self.weights, self.means, self.variances)


@kernel
def _gradients(
    mass: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
    weights: np.ndarray,
    means: np.ndarray,
    variances: np.ndarray,
) -> np.ndarray:
    cells, components, depth = first.shape
    gradients = np.zeros((cells, components, 2 * depth), np.float32)
    for k in range(components):
        mean, variance = means[k], variances[k]
        for_mean, for_deviation = 1 / np.sqrt(weights[k] * variance), 1 / np.sqrt(2 * weights[k]) / variance
        for cell in range(cells):
            share = mass[cell, k]
            if share > 0:
                for d in range(depth):
                    offset = first[cell, k, d] - share * mean[d]
                    spread = second[cell, k, d] - mean[d] * (first[cell, k, d] + offset) - share * variance[d]
                    gradients[cell, k, d] = offset * for_mean[d]
                    gradients[cell, k, depth + d] = spread * for_deviation[d]
    return gradients


@kernel
def _soft_assign(
    values: np.ndarray, densities: np.ndarray, offsets: np.ndarray, cells: np.ndarray, cell_count: int
) -> tuple[np.ndarray, np.ndarray]:
    components = len(offsets)
    mass = np.zeros((cell_count, components), np.float32)
    sums = np.zeros((cell_count, components, values.shape[1]), np.float32)
    near, shares = np.empty(components, np.int64), np.empty(components, np.float32)
    for i in range(len(values)):
        density, value = densities[i], values[i]
        peak = density[0] + offsets[0]
        for k in range(components):
            density[k] += offsets[k]
            peak = max(peak, density[k])
        count, total = 0, np.float32(0)
        for k in range(components):
            near[count] = k
            count += density[k] >= peak - np.float32(NEGLIGIBLE)
        for j in range(count):
            shares[j] = np.exp(density[near[j]] - peak)
            total += shares[j]
        for j in range(count):
            share, target = shares[j] / total, sums[cells[i], near[j]]
            mass[cells[i], near[j]] += share
            for d in range(len(value)):
                target[d] += share * value[d]
    return mass, sums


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
