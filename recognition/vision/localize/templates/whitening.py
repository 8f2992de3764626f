"""What HOG cells look like in general, which turns a class's mean into a template with no negatives to mine.

This is linear discriminant analysis with one covariance for all windows (Hariharan, Malik and Ramanan, 2012).
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from recognition.vision.classify.vectors import Projection
from recognition.vision.features.dense import HOG_DEPTH, hog, resize, with_area
from recognition.vision.localize.boxes import crop, placed_in
from recognition.vision.localize.templates.scanning import CELL, mirror

REACH = 6
"""Cells further apart than this are taken to be unrelated."""
AXES = 14
"""Principal components of a cell that are kept. The rest are mostly noise, and costly to invert."""
AREAS = (30_000, 10_000)
SHRINKAGE = 0.01


class Whitener:
    def __init__(self, greys: Sequence[np.ndarray]) -> None:
        grids = [hog(with_area(grey, area), CELL) for grey in greys for area in AREAS]
        grids += [mirror(grid) for grid in grids]
        projection = Projection.fit(np.concatenate([grid.reshape(-1, HOG_DEPTH) for grid in grids]), AXES)
        self.mean_cell, self._axes = projection.mean, projection.axes
        self._covariances = _covariances([projection(grid) for grid in grids])
        self._factor = lru_cache(maxsize=32)(self._factorize)

    def cells(self, grey: np.ndarray, box: np.ndarray, mirrored: bool, shape: tuple[int, int]) -> np.ndarray:
        """The box's cells less the mean, as a scan would see them: zero outside the picture."""
        rows, columns = shape
        around = placed_in(box, np.array([-1 / columns, -1 / rows, 1 + 1 / columns, 1 + 1 / rows]))
        pixels = resize(crop(grey, around), (columns + 2) * CELL, (rows + 2) * CELL)
        cells = hog(pixels, CELL)[1:-1, 1:-1] - self.mean_cell
        cells *= np.outer(_within(box[1], box[3], rows), _within(box[0], box[2], columns))[..., None]
        return mirror(cells) if mirrored else cells

    def solve(self, cells: np.ndarray) -> np.ndarray:
        """Multiplies (..., rows, columns, HOG_DEPTH) by the inverse covariance, within the main axes."""
        from scipy.linalg import cho_solve

        factor, reduced = self._factor(*cells.shape[-3:-1]), cells @ self._axes
        solved = cho_solve(factor, reduced.reshape(-1, len(factor[0])).T, check_finite=False)
        return solved.T.reshape(reduced.shape) @ self._axes.T

    def _factorize(self, rows: int, columns: int) -> tuple[np.ndarray, bool]:
        from scipy.linalg import cho_factor

        y, x = np.divmod(np.arange(rows * columns), columns)
        dy, dx = (np.clip(place - place[:, None], -REACH, REACH) + REACH for place in (y, x))
        covariance = self._covariances[dy, dx].transpose(0, 2, 1, 3).reshape(len(y) * AXES, -1)
        covariance[np.diag_indices_from(covariance)] += SHRINKAGE
        return cho_factor(covariance.T, overwrite_a=True, check_finite=False)


def _within(start: float, end: float, count: int) -> np.ndarray:
    centres = start + (np.arange(count) + 0.5) / count * (end - start)
    return (centres > 0) & (centres < 1)


def _covariances(grids: list[np.ndarray]) -> np.ndarray:
    """(dy, dx, depth, depth) between a cell and the one at each offset, from -REACH to REACH.

    Zero padding and a triangular taper keep every covariance made of these positive definite.
    """
    width = max(grid.shape[1] for grid in grids) + REACH
    padded = [np.pad(grid, ((0, REACH), (0, width - grid.shape[1]), (0, 0))) for grid in grids]
    cells = np.concatenate(padded).reshape(-1, AXES)
    count = sum(grid.shape[0] * grid.shape[1] for grid in grids)
    result = np.zeros((2 * REACH + 1, 2 * REACH + 1, AXES, AXES), np.float32)
    for dy in range(REACH):
        for dx in range(1 - REACH if dy else 0, REACH):
            shift = dy * width + dx
            taper = (1 - dy / REACH) * (1 - abs(dx) / REACH)
            block = cells[: len(cells) - shift].T @ cells[shift:] * (taper / count)
            result[REACH + dy, REACH + dx], result[REACH - dy, REACH - dx] = block, block.T
    return result
