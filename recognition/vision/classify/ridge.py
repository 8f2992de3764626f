"""Ridge regression onto class indicators, whose cross-validation has a closed form."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import batched, islice

import numpy as np

LANDMARKS = 2048
PENALTY = 0.1
BATCH = 256


@dataclass(frozen=True, eq=False)
class Linear:
    """`weights` is (classes, d) and `offsets` is (classes,)."""

    weights: np.ndarray
    offsets: np.ndarray

    def scores(self, vectors: np.ndarray) -> np.ndarray:
        return vectors @ self.weights.T + self.offsets


class Ridge:
    """Fits `vectors`, read once, to 1 for their label and 0 for other classes. A label of -1 is all zeros.

    The weights are sought in the span of the first `LANDMARKS` vectors (Nyström's method). That is exact
    for a small collection, and spares a large one from holding its vectors or comparing all pairs.
    There is no intercept, so a picture unlike all others scores 0.
    """

    def __init__(self, vectors: Iterable[np.ndarray], labels: np.ndarray, classes: int) -> None:
        stream = iter(vectors)
        self._labels, self._classes = labels, classes
        self._landmarks = _stacked(stream, min(len(labels), LANDMARKS))
        energy, axes = np.linalg.eigh((self._landmarks @ self._landmarks.T).astype(np.float64))
        kept = energy > 1e-5
        self._whitening = (axes[:, kept] / np.sqrt(energy[kept])).astype(np.float32)
        self._points = np.empty((len(labels), kept.sum()), np.float32)
        self._points[: len(axes)] = axes[:, kept] * np.sqrt(energy[kept])
        for start in range(len(axes), len(labels), BATCH):
            batch = _stacked(stream, min(BATCH, len(labels) - start))
            self._points[start : start + BATCH] = batch @ self._landmarks.T @ self._whitening
        self._decorrelate()
        sums = np.zeros((classes + 1, self._points.shape[1]), np.float32)
        np.add.at(sums, labels, self._points)
        self._solution = sums[:classes].T
        self._validation_points: dict[int, np.ndarray] = {}

    def _decorrelate(self) -> None:
        """Changes to a basis in which the penalized scatter is the identity, and so needs no inverting."""
        scatter = (self._points.T @ self._points).astype(np.float64)
        factor = np.linalg.cholesky(scatter + PENALTY * np.eye(len(scatter)))
        transform = np.linalg.inv(factor).T.astype(np.float32)
        self._whitening = self._whitening @ transform
        for start in range(0, len(self._points), BATCH):
            self._points[start : start + BATCH] = self._points[start : start + BATCH] @ transform

    def model(self) -> Linear:
        mixes = (self._whitening @ self._solution).astype(np.float32)
        return Linear(mixes.T @ self._landmarks, np.zeros(self._classes, np.float32))

    def validate_on(self, rows: np.ndarray, vectors: Iterable[np.ndarray]) -> None:
        """Cross-validation will score these vectors in place of the ones that were learned at `rows`."""
        for batch in batched(zip(rows.tolist(), vectors, strict=True), BATCH, strict=False):
            places, stack = zip(*batch, strict=True)
            self._validation_points.update(
                zip(places, np.stack(stack) @ self._landmarks.T @ self._whitening, strict=True)
            )

    def scores_without(self, rows: np.ndarray) -> np.ndarray:
        """The scores that the vectors at `rows` would get, had none of them been trained on."""
        points = self._points[rows]
        targets = self._labels[rows, None] == np.arange(self._classes)
        errors = targets - points @ self._solution
        queries = np.array([self._validation_points.get(row, self._points[row]) for row in rows.tolist()])
        if len(rows) <= points.shape[1]:
            correction = queries @ points.T @ np.linalg.solve(np.eye(len(rows)) - points @ points.T, errors)
        else:
            correction = queries @ np.linalg.solve(
                np.eye(points.shape[1]) - points.T @ points, points.T @ errors
            )
        return queries @ self._solution - correction

    def held_out(self, groups: np.ndarray) -> np.ndarray:
        """Every vector's scores, had its group not been trained on."""
        scores = np.empty((len(groups), self._classes), np.float32)
        order = np.argsort(groups, kind="stable")
        for rows in np.split(order, np.flatnonzero(np.diff(groups[order])) + 1):
            scores[rows] = self.scores_without(rows)
        return scores


def _stacked(stream: Iterator[np.ndarray], count: int) -> np.ndarray:
    first = next(stream)
    stack = np.empty((count, len(first)), np.float32)
    stack[0] = first
    for row, vector in enumerate(islice(stream, count - 1), 1):
        stack[row] = vector
    return stack
