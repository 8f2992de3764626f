"""Finds a class's object in pictures that have only a label.

People put the thing near the middle. So a linear discriminant is fitted to tell the middle's patches from the
edge's, and then again to its own answers, until it has learned the thing and not the place.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from recognition.vision.localize.boxes import relative_to
from recognition.vision.localize.patches.head import centres

MIDDLE, EDGE = 0.4, 0.85
SHRINKAGE = 0.05
ROUNDS = 3
# A texture or a heap has no place: it is at the edge nearly as often as in the middle.
MAX_AT_EDGE, MIN_IN_MIDDLE = 0.25, 0.6
ZOOM = 4


def discover(grids: Sequence[np.ndarray], frames: Sequence[np.ndarray]) -> list[np.ndarray | None] | None:
    """A box a picture, where there is one. None if the class shows no thing that stands out.

    `grids` are (rows, columns, d), and `frames` the boxes inside the pictures' plain borders.
    """
    patches = np.concatenate([grid.reshape(-1, grid.shape[2]) for grid in grids])
    patches -= patches.mean(axis=0)
    radii = np.concatenate([_radii(grid, frame) for grid, frame in zip(grids, frames, strict=True)])
    scatter = patches.T @ patches / len(patches) + SHRINKAGE * np.eye(patches.shape[1])
    middle, edge = radii < MIDDLE, (radii > EDGE) & (radii <= 1)
    thing, rest = middle, radii > EDGE
    for _ in range(ROUNDS):
        if not thing.any() or not rest.any():
            return None
        scores = patches @ np.linalg.solve(scatter, patches[thing].mean(axis=0) - patches[rest].mean(axis=0))
        scores = (scores - scores[rest].mean()) / (scores[thing].mean() - scores[rest].mean() + 1e-12)
        thing = (scores > 0.5) & (radii <= 1)
        rest = ~thing
    if thing[edge].sum() > MAX_AT_EDGE * edge.sum() or thing[middle].mean() < MIN_IN_MIDDLE:
        return None
    maps = np.split(scores, np.cumsum([grid[..., 0].size for grid in grids])[:-1])
    return [_largest_part(each.reshape(grid.shape[:2])) for each, grid in zip(maps, grids, strict=True)]


def _radii(grid: np.ndarray, frame: np.ndarray) -> np.ndarray:
    """How far each patch is from the frame's middle: 1 on its edge."""
    points = np.tile(centres(*grid.shape[:2]) / grid.shape[1::-1], 2)
    return np.abs(2 * relative_to(points, frame) - 1).max(axis=1)


def _largest_part(scores: np.ndarray) -> np.ndarray | None:
    mask = (cv2.resize(scores, None, fx=ZOOM, fy=ZOOM) > 0.5).astype(np.uint8)
    parts = cv2.connectedComponentsWithStats(mask)[2][1:]
    if not len(parts):
        return None
    x, y, width, height, _ = parts[parts[:, cv2.CC_STAT_AREA].argmax()]
    return np.array([x, y, x + width, y + height]) / (mask.shape[::-1] * 2)
