"""Descriptors on a regular grid, which tell kinds of things apart far better than keypoints do."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, Protocol

import cv2
import numpy as np

from recognition.pictures.picture import Corners, Picture
from recognition.vision.kernel import kernel

SIFT_BINS = 8
SIFT_SPAN = 4
SIFT_STEP = 3
SIFT_GAP = 2
SIFT_FLOOR = 4320.0
"""The gradient sum at which a block counts half, so that noise on a plain wall is not taken for texture."""
HOG_BINS = 18
HOG_DEPTH = 32
MAX_ELONGATION = 6


class Patches(NamedTuple):
    """Descriptors (n, d) float32, and their centres (n, 2) as shares of the width and the height."""

    descriptors: np.ndarray
    centres: np.ndarray

    @classmethod
    def on_grid(cls, grid: np.ndarray, span: int = 1) -> Patches:
        """From (rows, columns, d) patches that are one cell apart and `span` cells wide."""
        rows, columns, depth = grid.shape
        return cls(grid.reshape(-1, depth), _grid_centres(rows, columns, span))

    def cells(self, side: int) -> np.ndarray:
        """Which of `side` × `side` cells, numbered row by row, holds each patch."""
        column, row = np.minimum(np.maximum(self.centres * side, 0), side - 1).astype(np.int64).T
        return row * side + column

    def inside(self, boxes: Sequence[Corners]) -> Patches:
        centres, corners = self.centres[:, None], np.array(boxes)
        kept = ((corners[:, :2] <= centres) & (centres <= corners[:, 2:])).all(axis=2).any(axis=1)
        return Patches(self.descriptors[kept], self.centres[kept])

    def split(self, side: int) -> list[Patches]:
        """The patches of each of `side` × `side` cells, as if the cell were the whole picture."""
        cells = self.cells(side)
        order = np.argsort(cells, kind="stable")
        parts = np.split(order, np.searchsorted(cells[order], np.arange(1, side * side)))
        return [Patches(self.descriptors[part], self.centres[part] * side % 1) for part in parts]


@lru_cache(maxsize=256)
def _grid_centres(rows: int, columns: int, span: int) -> np.ndarray:
    centres = np.empty((rows, columns, 2), np.float32)
    centres[..., 0] = (np.arange(columns) + span / 2) / (columns + span - 1)
    centres[..., 1] = (np.arange(rows)[:, None] + span / 2) / (rows + span - 1)
    return centres.reshape(-1, 2)


class PatchSource(Protocol):
    def patches(self, picture: Picture) -> Patches: ...


def with_area(pixels: np.ndarray, area: float) -> np.ndarray:
    """Resizes to about `area` pixels. A sliver is widened, so that patches fit in it."""
    aspect = min(max(pixels.shape[1] / pixels.shape[0], 1 / MAX_ELONGATION), MAX_ELONGATION)
    return resize(pixels, round(math.sqrt(area * aspect)), round(math.sqrt(area / aspect)))


def resize(pixels: np.ndarray, width: int, height: int) -> np.ndarray:
    """Halves first: OpenCV averages areas quickly only by whole factors."""
    while pixels.shape[1] >= 2 * width and pixels.shape[0] >= 2 * height:
        even = pixels[: pixels.shape[0] & ~1, : pixels.shape[1] & ~1]
        pixels = cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return cv2.resize(pixels, (width, height), interpolation=cv2.INTER_LINEAR)


def orientation_cells(grey: np.ndarray, cell: int, bins: int) -> np.ndarray:
    """(rows, columns, bins): gradient strength, shared linearly among near cells and directions."""
    across, down = (
        cv2.Sobel(grey, cv2.CV_32F, dx, 1 - dx, ksize=1, borderType=cv2.BORDER_REPLICATE) for dx in (1, 0)
    )
    return _bin_gradients(*cv2.cartToPolar(across, down), cell, bins)


@kernel
def _bin_gradients(strength: np.ndarray, angle: np.ndarray, cell: int, bins: int) -> np.ndarray:
    rows, columns = strength.shape[0] // cell, strength.shape[1] // cell
    cells = np.zeros((rows + 2, (columns + 2) * bins), np.float32)
    line = np.empty((columns + 2) * bins, np.float32)
    places = (np.arange(max(rows, columns) * cell) + 0.5) / cell + 0.5
    before = places.astype(np.uint32)
    past = (places - before).astype(np.float32)
    per_radian = np.float32(bins / (2 * np.pi))
    for y in range(rows * cell):
        line[:] = 0
        for x in range(columns * cell):
            turn = angle[y, x] * per_radian
            low = min(np.uint32(turn), np.uint32(bins - 1))
            high = np.uint32(low + 1 if low + 1 < bins else 0)
            upper = strength[y, x] * (turn - np.float32(low))
            lower = strength[y, x] - upper
            left = np.uint32(before[x] * bins)
            right = np.uint32(left + bins)
            line[left + low] += lower - lower * past[x]
            line[left + high] += upper - upper * past[x]
            line[right + low] += lower * past[x]
            line[right + high] += upper * past[x]
        above, below, share = cells[before[y]], cells[before[y] + 1], past[y]
        for i in range(len(line)):
            above[i] += line[i] - line[i] * share
            below[i] += line[i] * share
    return cells.reshape(rows + 2, columns + 2, bins)[1:-1, 1:-1].copy()


@kernel
def _root_blocks(roots: np.ndarray, gap: int, floor: float) -> np.ndarray:
    """Joins 4 × 4 cells, `gap` apart, and scales to unit length. Blocks weaker than `floor` fade to zero."""
    reach = (SIFT_SPAN - 1) * gap
    rows, columns = roots.shape[0] - reach, roots.shape[1] - reach
    blocks = np.empty((rows, columns, SIFT_SPAN * SIFT_SPAN * SIFT_BINS), np.float32)
    for y in range(rows):
        for x in range(columns):
            block = blocks[y, x]
            for i in range(SIFT_SPAN * SIFT_SPAN):
                source = roots[y + i // SIFT_SPAN * gap, x + i % SIFT_SPAN * gap]
                for b in range(SIFT_BINS):
                    block[i * SIFT_BINS + b] = source[b]
            total = np.float32(floor)
            for i in range(len(block)):
                total += block[i] * block[i]
            scale = np.float32(1) / np.sqrt(total)
            for i in range(len(block)):
                block[i] *= scale
    return blocks


def hog(grey: np.ndarray, cell: int) -> np.ndarray:
    """(rows, columns, 32) in Felzenszwalb's manner: 18 directions, 9 orientations, 4 energies and a zero."""
    cells = orientation_cells(grey, cell, HOG_BINS)
    energy = np.square(cells[..., :9] + cells[..., 9:]).sum(axis=2)
    edged = cv2.copyMakeBorder(energy, 1, 1, 1, 1, cv2.BORDER_REPLICATE)
    blocks = edged[:-1, :-1] + edged[1:, :-1] + edged[:-1, 1:] + edged[1:, 1:]
    return _normalize_cells(cells, 1 / np.sqrt(blocks + np.float32(cell**4)))


@kernel
def _normalize_cells(cells: np.ndarray, scales: np.ndarray) -> np.ndarray:
    result = np.zeros((cells.shape[0], cells.shape[1], HOG_DEPTH), np.float32)
    cap, half = np.float32(0.2), np.float32(0.5)
    for y in range(cells.shape[0]):
        for x in range(cells.shape[1]):
            source, target = cells[y, x], result[y, x]
            for corner in range(4):
                scale = scales[y + corner // 2, x + corner % 2]
                total = np.float32(0)
                for b in range(HOG_BINS):
                    value = min(source[b] * scale, cap)
                    target[b] += half * value
                    total += value
                for b in range(9):
                    target[HOG_BINS + b] += half * min((source[b] + source[b + 9]) * scale, cap)
                target[27 + corner] = np.float32(0.2357) * total
    return result


def _joined(parts: Iterable[Patches]) -> Patches:
    return Patches(*map(np.concatenate, zip(*parts, strict=True)))


def _blocks(cells: np.ndarray, span: int) -> Patches:
    """Every `span` × `span` block of a (rows, columns, d) grid."""
    return Patches.on_grid(_gather(cells, span), span)


@kernel
def _gather(cells: np.ndarray, span: int) -> np.ndarray:
    rows, columns, depth = cells.shape
    lines, width = cells.reshape(rows, -1), span * depth
    blocks = np.empty((rows - span + 1, columns - span + 1, span * width), np.float32)
    for y in range(blocks.shape[0]):
        for x in range(blocks.shape[1]):
            for line in range(span):
                source, target = lines[y + line, x * depth :], blocks[y, x, line * width :]
                for i in range(width):
                    target[i] = source[i]
    return blocks


@dataclass(frozen=True)
class DenseSift:
    """Upright RootSIFT, 24 pixels wide and 3 apart, at `area` pixels and at each half of that."""

    area: int = 60_000
    levels: int = 5

    def patches(self, picture: Picture) -> Patches:
        return self.of_grey(picture.grey)

    def of_grey(self, grey: np.ndarray) -> Patches:
        return _joined(self._level(with_area(grey, self.area / 2**n)) for n in range(self.levels))

    def _level(self, grey: np.ndarray) -> Patches:
        smooth = cv2.GaussianBlur(grey.astype(np.float32), (3, 3), 0.6)
        cells = cv2.GaussianBlur(orientation_cells(smooth, SIFT_STEP, SIFT_BINS), (3, 3), 0)
        blocks = _root_blocks(np.sqrt(np.maximum(cells, 0)), SIFT_GAP, SIFT_FLOOR)
        return Patches.on_grid(blocks, (SIFT_SPAN - 1) * SIFT_GAP + 1)


@dataclass(frozen=True)
class DenseHog:
    """Blocks of 3 × 3 HOG cells, at `area` pixels and at two sizes for each half of that."""

    area: int = 30_000
    levels: int = 6

    def patches(self, picture: Picture) -> Patches:
        return self.of_grey(picture.grey)

    def of_grey(self, grey: np.ndarray) -> Patches:
        sizes = (with_area(grey, self.area / 2 ** (n / 2)) for n in range(self.levels))
        return _joined(_blocks(hog(size, 6), 3) for size in sizes)


@dataclass(frozen=True)
class DenseColour:
    """The mean and spread of Lab colour in blocks of 3 × 3 cells."""

    area: int = 16_000

    def patches(self, picture: Picture) -> Patches:
        lab = cv2.cvtColor(with_area(picture.rgb, self.area), cv2.COLOR_RGB2Lab).astype(np.float32)
        lab *= np.array([1, 2, 2], np.float32) / 255
        size = lab.shape[1] // 4, lab.shape[0] // 4
        mean, square = (cv2.resize(plane, size, interpolation=cv2.INTER_AREA) for plane in (lab, lab * lab))
        return _blocks(np.dstack([mean, np.sqrt(np.maximum(square - mean * mean, 0))]), 3)
