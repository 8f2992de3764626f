"""Slides HOG templates over a picture at every size."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from recognition.vision.features.dense import HOG_DEPTH, hog, resize, with_area
from recognition.vision.kernel import kernel
from recognition.vision.localize.boxes import overlaps, suppress

CELL = 6
TEMPLATE_CELLS = 72
SCAN_AREA = 130_000
"""Pixels. The smallest thing found is a template's size at this area: a fiftieth of the picture."""
LEVELS_PER_OCTAVE = 5
MARGIN = 1
"""Cells by which a window may hang over the picture's edge."""
MIRRORED_BINS = np.r_[(9 - np.arange(18)) % 18, 18 + (9 - np.arange(9)) % 9, 28, 27, 30, 29, 31]


class Windows(NamedTuple):
    """Boxes (n, 4), each with its template's score, its class's label and whether it is a mirror image."""

    boxes: np.ndarray
    scores: np.ndarray
    labels: np.ndarray
    mirrored: np.ndarray

    @classmethod
    def joined(cls, parts: Sequence[Windows]) -> Windows:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, rows: np.ndarray) -> Windows:
        return Windows(*(column[rows] for column in self))


class Template(NamedTuple):
    """`weights` is (rows, columns, HOG_DEPTH), for cells from which the mean cell has been taken."""

    weights: np.ndarray
    label: int


@dataclass(frozen=True, eq=False)
class TemplateBank:
    """Templates end to end, as they are stored. `layout` has each one's start, rows, columns and label."""

    weights: np.ndarray
    layout: np.ndarray

    @classmethod
    def of(cls, templates: Sequence[Template]) -> TemplateBank:
        weights, layout = _end_to_end([template.weights for template in templates])
        return cls(weights, np.column_stack([layout, [template.label for template in templates]]))

    def of_classes(self, labels: np.ndarray) -> list[Template]:
        return [
            Template(self.weights[start : start + rows * columns].reshape(rows, columns, -1), label)
            for start, rows, columns, label in self.layout[np.isin(self.layout[:, 3], labels)].tolist()
        ]


def _end_to_end(grids: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """All cells, (n, HOG_DEPTH), and each grid's start, rows and columns."""
    shapes = np.array([grid.shape[:2] for grid in grids])
    starts = np.cumsum(shapes.prod(axis=1)) - shapes.prod(axis=1)
    return np.concatenate([grid.reshape(-1, HOG_DEPTH) for grid in grids]), np.column_stack([starts, shapes])


def mirror(cells: np.ndarray) -> np.ndarray:
    """The HOG cells, or weights, of the mirror image."""
    return np.ascontiguousarray(cells[..., ::-1, MIRRORED_BINS])


def template_shape(aspect: float) -> tuple[int, int]:
    rows = min(max(round(math.sqrt(TEMPLATE_CELLS / aspect)), 4), TEMPLATE_CELLS // 4)
    return rows, min(max(round(rows * aspect), 4), TEMPLATE_CELLS // 4)


@dataclass(frozen=True, eq=False)
class Pyramid:
    """The cells of all levels end to end, (n, HOG_DEPTH). `levels` has each one's start, rows and columns."""

    cells: np.ndarray
    levels: np.ndarray

    @classmethod
    def of(cls, grey: np.ndarray, mean_cell: np.ndarray, area: float = SCAN_AREA) -> Pyramid:
        base = with_area(grey, area)
        grids = []
        for level in range(round(LEVELS_PER_OCTAVE * math.log2(2 * area / (TEMPLATE_CELLS * CELL**2)) / 2)):
            rows, columns = (round(side / CELL / 2 ** (level / LEVELS_PER_OCTAVE)) for side in base.shape)
            grid = np.zeros((rows + 2 * MARGIN, columns + 2 * MARGIN, HOG_DEPTH), np.float32)
            cells = hog(resize(base, columns * CELL, rows * CELL), CELL)
            np.subtract(cells, mean_cell, out=grid[MARGIN:-MARGIN, MARGIN:-MARGIN])
            grids.append(grid)
        return cls(*_end_to_end(grids))

    def peaks(self, template: Template, limit: int) -> Windows:
        """The best local maxima of the template and of its mirror image, best first."""
        boxes, scores, mirrored = _peaks(self.cells, self.levels, template.weights, mirror(template.weights))
        best = np.argsort(-scores)[:limit]
        return Windows(boxes[best], scores[best], np.full(len(best), template.label), mirrored[best])

    def propose(self, templates: Sequence[Template], limit: int) -> Windows:
        """The best windows. Those of a class differ enough to be worth a closer look each."""
        found = Windows.joined([self.peaks(template, 3 * limit) for template in templates])
        found = found.take(np.argsort(-found.scores)[: 10 * limit])
        clashes = (overlaps(found.boxes, found.boxes) > 0.55) & (found.labels[:, None] == found.labels)
        return found.take(suppress(found.scores, clashes)[:limit])


@kernel
def correlate(grid: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(2, rows, columns): the scores of two templates of one shape. All have rows of flattened cells."""
    height, width = first.shape
    scores = np.empty((2, len(grid) - height + 1, (grid.shape[1] - width) // HOG_DEPTH + 1), np.float32)
    for y in range(scores.shape[1]):
        for x in range(scores.shape[2]):
            one, other = np.float32(0), np.float32(0)
            start = np.uint64(x * HOG_DEPTH)
            for row in range(height):
                for i in range(np.uint64(width)):
                    value = grid[y + row, start + i]
                    one += value * first[row, i]
                    other += value * second[row, i]
            scores[0, y, x], scores[1, y, x] = one, other
    return scores


@kernel
def _peaks(
    cells: np.ndarray, levels: np.ndarray, weights: np.ndarray, mirrored: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    height, width, _ = weights.shape
    found, count = np.empty((len(cells), 6), np.float32), 0
    for level in range(len(levels)):
        start, rows, columns = levels[level]
        if rows < height or columns < width:
            break
        grid = cells[start : start + rows * columns].reshape(rows, -1)
        both = correlate(grid, weights.reshape(height, -1), mirrored.reshape(height, -1))
        scores = np.maximum(both[0], both[1])
        across, down = columns - 2 * MARGIN, rows - 2 * MARGIN
        for y in range(scores.shape[0]):
            for x in range(scores.shape[1]):
                if _is_peak(scores, y, x):
                    left, top = x - MARGIN, y - MARGIN
                    found[count, 0], found[count, 2] = left / across, (left + width) / across
                    found[count, 1], found[count, 3] = top / down, (top + height) / down
                    found[count, 4], found[count, 5] = scores[y, x], both[1, y, x] > both[0, y, x]
                    count += 1
    return found[:count, :4], found[:count, 4], found[:count, 5] > 0


@kernel
def _is_peak(scores: np.ndarray, y: int, x: int) -> bool:
    for row in range(max(y - 1, 0), min(y + 2, scores.shape[0])):
        for column in range(max(x - 1, 0), min(x + 2, scores.shape[1])):
            if scores[row, column] > scores[y, x]:
                return False
    return True
