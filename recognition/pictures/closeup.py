"""A close look at pictures whose fingerprints agree, which may still differ in a line of small print."""

from collections.abc import Callable, Iterable
from functools import lru_cache

import cv2
import numpy as np

SIDE = 1600
"""The longest side at which pictures are worth loading."""
# In levels of 255. Copies at JPEG quality 25 reach 20, and one other digit in 11-pixel print gives 24.
WORST = 22
# Resizing moves edges, so a pixel may also differ by this share of the contrast around it.
EDGE_SLACK = 0.15
SKETCH_SIDE = 128
TRIED = 4


def sets_of_copies(ids: Iterable[int], load: Callable[[int], np.ndarray]) -> list[list[int]]:
    """`load` gives (height, width, 3) RGB. List the largest first: a thumbnail may match two pictures."""
    grey = lru_cache(2 * TRIED)(lambda pk: cv2.cvtColor(load(pk), cv2.COLOR_RGB2GRAY))
    sets: dict[int, list[int]] = {}
    sketches: dict[int, np.ndarray] = {}
    for pk in ids:
        sketch = cv2.resize(grey(pk), (SKETCH_SIDE, SKETCH_SIDE), interpolation=cv2.INTER_AREA)
        # A thousand invoices of one layout must not all be compared with each other.
        nearest = sorted(sketches, key=lambda other: cv2.norm(sketch, sketches[other]))[:TRIED]
        first = next((other for other in nearest if _look_the_same(grey(pk), grey(other))), pk)
        sets.setdefault(first, []).append(pk)
        sketches.setdefault(first, sketch)
    return [sorted(members) for members in sets.values() if len(members) > 1]


def _look_the_same(first: np.ndarray, second: np.ndarray) -> bool:
    height, width = min(first.shape, second.shape)
    one, other = (_softened(grey, (width, height)) for grey in (first, second))
    contrast = np.minimum(_contrast(one), _contrast(other))
    return bool((np.abs(one - other) - EDGE_SLACK * contrast).max() <= WORST)


def _softened(grey: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    small = cv2.resize(grey.astype(np.float32), size, interpolation=cv2.INTER_AREA)
    return cv2.GaussianBlur(small, (0, 0), 1.0)


def _contrast(grey: np.ndarray) -> np.ndarray:
    return cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
