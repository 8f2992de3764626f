"""Finds where a class's object is in pictures that have only a label.

Two steps take turns: the pictures are aligned to their common template, and the template is cut or
grown to the cells on which the aligned pictures agree.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from recognition.vision.localize.boxes import WHOLE, aspects, placed_in
from recognition.vision.localize.templates.scanning import (
    CELL,
    TEMPLATE_CELLS,
    Pyramid,
    Template,
    template_shape,
)
from recognition.vision.localize.templates.whitening import Whitener

ROUNDS = 4
SMALLEST = 0.1
"""The least share of its picture that an object without a box is taken to fill."""
SURROUND = 2
TAIL = 0.03
FLOOR = 0.06


class Instance(NamedTuple):
    """An object in a training picture. `mirrored` says that it faces the other way from most of its class."""

    grey: np.ndarray
    box: np.ndarray
    mirrored: bool = False


def common_shape(instances: Sequence[Instance]) -> tuple[int, int]:
    return template_shape(float(np.median([aspects(each.box, each.grey.shape) for each in instances])))


def cells_of(instances: Sequence[Instance], shape: tuple[int, int], whitener: Whitener) -> np.ndarray:
    return np.stack([whitener.cells(*instance, shape) for instance in instances])


def discover(greys: Sequence[np.ndarray], known: Sequence[Instance], whitener: Whitener) -> list[Instance]:
    """One instance for each picture. With a few `known` instances, the others are made to match those."""
    area = TEMPLATE_CELLS * CELL**2 / SMALLEST
    pyramids = [Pyramid.of(grey, whitener.mean_cell, area) for grey in greys]
    found = [Instance(grey, WHOLE) for grey in greys]
    if known:
        weights = whitener.solve(cells_of(known, common_shape(known), whitener).mean(axis=0))
        return [_best(weights, *pair) for pair in zip(pyramids, found, strict=True)]
    for _ in range(ROUNDS):
        found = _aligned(_refitted(found, whitener), pyramids, whitener)
    return _refitted(found, whitener)


def _aligned(found: list[Instance], pyramids: list[Pyramid], whitener: Whitener) -> list[Instance]:
    """Each picture is searched with the others' template, or it would only find itself again."""
    whitened = whitener.solve(cells_of(found, common_shape(found), whitener))
    templates = whitened.sum(axis=0) - whitened
    return [_best(*each) for each in zip(templates, pyramids, found, strict=True)]


def _best(weights: np.ndarray, pyramid: Pyramid, before: Instance) -> Instance:
    peaks = pyramid.peaks(Template(weights, 0), 1)
    return Instance(before.grey, peaks.boxes[0], peaks.mirrored[0]) if len(peaks.boxes) else before


def _refitted(found: list[Instance], whitener: Whitener) -> list[Instance]:
    rows, columns = common_shape(found)
    around = WHOLE + SURROUND * np.array([-1 / columns, -1 / rows, 1 / columns, 1 / rows])
    wider = [each._replace(box=placed_in(each.box, around)) for each in found]
    agreement = _agreement(cells_of(wider, (rows + 2 * SURROUND, columns + 2 * SURROUND), whitener), whitener)
    if not agreement.any():
        return found
    (x1, x2), (y1, y2) = (_extent(agreement.sum(axis=axis)) for axis in (0, 1))
    parts = {False: np.array([x1, y1, x2, y2]), True: np.array([1 - x2, y1, 1 - x1, y2])}
    return [each._replace(box=placed_in(each.box, parts[each.mirrored])) for each in wider]


def _agreement(cells: np.ndarray, whitener: Whitener) -> np.ndarray:
    """(rows, columns): how alike two different pictures are in each cell."""
    inside = cells.any(axis=3, keepdims=True).astype(np.float32)
    # A texture that covers the whole picture is alike in every cell, and says nothing of where the object is.
    texture = cells.sum(axis=(1, 2), keepdims=True) / np.maximum(inside.sum(axis=(1, 2), keepdims=True), 1)
    cells = cells - inside * texture
    whitened = whitener.solve(cells)
    pairs = (cells.sum(axis=0) * whitened.sum(axis=0) - (cells * whitened).sum(axis=0)).sum(axis=2)
    return np.maximum(pairs - FLOOR * max(np.quantile(pairs, 0.95), 0), 0)


def _extent(profile: np.ndarray) -> np.ndarray:
    """Where the bulk of `profile` begins and ends. A flat profile keeps its whole length."""
    total = np.r_[0, np.cumsum(profile + 1e-6 * profile.max())]
    start, end = np.interp([TAIL, 1 - TAIL], total / total[-1], np.linspace(0, 1, len(total)))
    slack = (end - start) * TAIL / (1 - 2 * TAIL)
    return np.array([start - slack, end + slack])
