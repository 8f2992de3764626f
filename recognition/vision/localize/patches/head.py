"""A small convolutional network: each patch says whether it is on a thing, and where that thing ends.

This is the head of FCOS (Tian et al., 2019), for one level and with no classes, trained by Adam in NumPy.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from recognition.vision.corpus import Progress

WIDTH = 64
DILATIONS = (1, 2, 4)
FOREGROUND, CENTRENESS, SIDES = 0, 1, slice(2, 6)
LEARNING_RATE, WARM_UP, WEIGHT_DECAY = 4e-3, 0.05, 0.05
MAX_LOG_SIDE = 4.5


class Scene(NamedTuple):
    """`patches` is (rows, columns, d). `boxes` is (n, 4), in shares of the width and height."""

    patches: np.ndarray
    boxes: np.ndarray


class Predictions(NamedTuple):
    """`foreground` and `centreness` are (rows, columns), from 0 to 1. `boxes` is (rows, columns, 4)."""

    foreground: np.ndarray
    centreness: np.ndarray
    boxes: np.ndarray


@dataclass(frozen=True, eq=False)
class Head:
    """A 1×1 layer, residual 3×3 layers of growing dilation, and a 1×1 layer. Biases are last rows."""

    first: np.ndarray
    middle: np.ndarray
    last: np.ndarray

    @classmethod
    def fit(
        cls, batch: Callable[[], Sequence[Scene]], steps: int, rng: np.random.Generator, progress: Progress
    ) -> Head:
        head = cls.untrained(batch()[0].patches.shape[2], rng)
        means, squares = ([np.zeros_like(layer) for layer in head.layers] for _ in range(2))
        for step in range(1, steps + 1):
            progress(step / steps)
            rate = LEARNING_RATE * min(step / steps / WARM_UP, 1.02 - step / steps)
            gradients = head.gradients(batch())[1]
            for layer, gradient, mean, square in zip(head.layers, gradients, means, squares, strict=True):
                mean += 0.1 * (gradient - mean)
                square += 0.01 * (gradient * gradient - square)
                layer *= 1 - rate * WEIGHT_DECAY
                layer -= rate / (1 - 0.9**step) * mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
        return head

    @classmethod
    def untrained(cls, depth: int, rng: np.random.Generator) -> Head:
        first, middle, last = (
            rng.standard_normal(shape, np.float32) * gain / shape[-2] ** 0.5
            for shape, gain in (
                ((depth + 1, WIDTH), 1.0),
                ((len(DILATIONS), 9 * WIDTH + 1, WIDTH), 0.5),
                ((WIDTH + 1, 6), 0.1),
            )
        )
        last[-1] = -1, -2, 1, 1, 1, 1
        return cls(first, middle, last)

    @property
    def layers(self) -> tuple[np.ndarray, ...]:
        return self.first, self.middle, self.last

    def __call__(self, patches: np.ndarray) -> Predictions:
        rows, columns, _ = patches.shape
        outputs = self._forward([patches])[0].reshape(rows, columns, -1)
        reach = np.exp(np.minimum(outputs[..., SIDES], MAX_LOG_SIDE)) * (-1, -1, 1, 1)
        boxes = (np.tile(centres(rows, columns), 2).reshape(reach.shape) + reach) / ((columns, rows) * 2)
        return Predictions(expit(outputs[..., FOREGROUND]), expit(outputs[..., CENTRENESS]), boxes.clip(0, 1))

    def gradients(self, scenes: Sequence[Scene]) -> tuple[float, list[np.ndarray]]:
        """The loss, and its gradient by each of `layers`."""
        grids = [scene.patches for scene in scenes]
        outputs, inputs, actives = self._forward(grids)
        loss, slope = _loss(outputs, Targets(*map(np.concatenate, zip(*map(targets, scenes), strict=True))))
        last, slope = _layer_gradient(inputs.pop(), slope), slope @ self.last[:-1].T
        middle = np.empty_like(self.middle)
        for depth in reversed(range(len(DILATIONS))):
            inner = slope * actives.pop()
            middle[depth] = _layer_gradient(inputs.pop(), inner)
            # The transpose of a convolution is one with the kernel turned half round.
            turned = self.middle[depth, :-1].reshape(9, WIDTH, WIDTH)[::-1].transpose(0, 2, 1)
            slope = slope + _gathered(inner, grids, DILATIONS[depth]) @ turned.reshape(-1, WIDTH)
        return loss, [_layer_gradient(inputs.pop(), slope * actives.pop()), middle, last]

    def _forward(self, grids: Sequence[np.ndarray]) -> tuple[np.ndarray, list[np.ndarray], list[np.ndarray]]:
        """The outputs of all patches end to end, each layer's inputs, and where its ReLU was open."""
        inputs = [np.concatenate([grid.reshape(-1, grid.shape[2]) for grid in grids])]
        hidden = np.maximum(inputs[0] @ self.first[:-1] + self.first[-1], 0)
        actives = [hidden > 0]
        for layer, dilation in zip(self.middle, DILATIONS, strict=True):
            inputs.append(_gathered(hidden, grids, dilation))
            inner = np.maximum(inputs[-1] @ layer[:-1] + layer[-1], 0)
            actives.append(inner > 0)
            hidden = hidden + inner
        return hidden @ self.last[:-1] + self.last[-1], [*inputs, hidden], actives


class Targets(NamedTuple):
    """A row a patch. `sides` is in patches, and `weights` shares out each box among its patches."""

    foreground: np.ndarray
    centreness: np.ndarray
    sides: np.ndarray
    weights: np.ndarray


def centres(rows: int, columns: int) -> np.ndarray:
    """(rows × columns, 2): x and y, in patches."""
    return np.indices((rows, columns), np.float32)[::-1].reshape(2, -1).T + 0.5


def sides_and_centreness(boxes: np.ndarray, rows: int, columns: int) -> tuple[np.ndarray, np.ndarray]:
    """(boxes, patches, 4) and (boxes, patches). Centreness is 1 in a box's middle, and 0 from its edge on."""
    corners = (boxes * ((columns, rows) * 2)).astype(np.float32)[:, None]
    points = centres(rows, columns)
    sides = np.concatenate([points - corners[..., :2], corners[..., 2:] - points], axis=2)
    # Half a patch more on each side, so that a box smaller than a patch still has one.
    near, far = (pick(sides[..., :2], sides[..., 2:]) + 0.5 for pick in (np.minimum, np.maximum))
    return sides, np.sqrt((np.maximum(near, 0) / far).prod(axis=2))


def targets(scene: Scene) -> Targets:
    """A patch in several boxes learns the one in which it is most central."""
    rows, columns, _ = scene.patches.shape
    sides, centreness = sides_and_centreness(np.vstack([scene.boxes, [-9, -9, -8, -8]]), rows, columns)
    owners, patches = centreness.argmax(axis=0), np.arange(rows * columns)
    centreness = centreness[owners, patches]
    weights = centreness**2 / (np.bincount(owners, centreness**2)[owners] + 1e-6) ** 0.5
    foreground = (sides.min(axis=2) > 0).any(axis=0)
    return Targets(
        foreground, centreness, np.maximum(sides[owners, patches], 0.1), weights.astype(np.float32)
    )


def _loss(outputs: np.ndarray, wanted: Targets) -> tuple[float, np.ndarray]:
    """Cross-entropy for the two maps and −ln IoU for the boxes, with the gradient by the outputs."""
    slope, logits = np.empty_like(outputs), outputs[:, :2]
    maps = np.column_stack([wanted.foreground, wanted.centreness]).astype(np.float32)
    scale = np.array([0.5, 3], np.float32) / (0.15 * len(outputs) + wanted.centreness.sum())
    slope[:, :2] = (expit(logits) - maps) * scale
    sides, true = np.exp(np.minimum(outputs[:, SIDES], MAX_LOG_SIDE)), wanted.sides
    size, shared_size, true_size = (s[:, :2] + s[:, 2:] for s in (sides, np.minimum(sides, true), true))
    shared = shared_size.prod(axis=1, keepdims=True)
    union = size.prod(axis=1, keepdims=True) + true_size.prod(axis=1, keepdims=True) - shared
    of_area, of_shared = np.tile(size[:, ::-1], 2), np.tile(shared_size[:, ::-1], 2) * (sides < true)
    weights = wanted.weights[:, None] / (wanted.weights.sum() + 1e-6)
    slope[:, SIDES] = weights * sides * ((of_area - of_shared) / union - of_shared / shared)
    loss = ((np.logaddexp(0, logits) - maps * logits) * scale).sum() + (
        weights * np.log(union / shared)
    ).sum()
    return float(loss), slope


def _layer_gradient(inputs: np.ndarray, slope: np.ndarray) -> np.ndarray:
    return np.vstack([inputs.T @ slope, slope.sum(axis=0)])


def _gathered(values: np.ndarray, grids: Sequence[np.ndarray], dilation: int) -> np.ndarray:
    """(patches, 9 × d): each patch's neighbourhood, with zeros past the edge of its grid."""

    def tables() -> Iterator[np.ndarray]:
        start = 0
        for grid in grids:
            table = _neighbours(*grid.shape[:2], dilation)
            yield np.where(table < 0, -1, table + start)
            start += len(table)

    padded = np.vstack([values, np.zeros_like(values[0])])
    return padded.take(np.concatenate(list(tables())), axis=0).reshape(len(values), -1)


@lru_cache(maxsize=1024)
def _neighbours(rows: int, columns: int, dilation: int) -> np.ndarray:
    places = np.pad(np.arange(rows * columns).reshape(rows, columns), dilation, constant_values=-1)
    steps = (0, dilation, 2 * dilation)
    return np.stack([places[y : y + rows, x : x + columns].ravel() for y in steps for x in steps], axis=1)
