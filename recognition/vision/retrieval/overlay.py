"""Lays a stored image's swatches over the query, to see whether the object agrees and not just its points."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from recognition.pictures.picture import Picture
from recognition.vision.retrieval.segment import Images
from recognition.vision.retrieval.verification import Fit

# Dim light and a lamp's tint may explain this much of a difference, as a factor on each channel.
MAX_EXPOSURE = 2.0
MAX_TINT = 1.25
SAMPLES = 96
LAB_WEIGHTS = np.array([0.5, 1, 1], np.float32)
# The Lab distance at which a cell counts as agreeing with a weight of 1/e.
TOLERANCE = 10.0
NEAR_BLACK = 4
MIDDLE, NEAR_THE_MIDDLE = 0.2, 0.6
# A photo's edges show its shelf, so agreement counts most within this share of the object's middle.
FOCUS = 0.25


class Overlay(NamedTuple):
    """Over the part of the stored object that is inside the query's frame.

    `coverage` is the share of it that the inliers span, `agreement` the share whose colours are the query's,
    and `colour_difference` the mean Lab distance. `middle` falls from 1 as the inliers lie off its middle.
    `enclosed` is the share of the query that lies inside the stored picture.
    """

    coverage: float = 0.0
    agreement: float = 0.0
    colour_difference: float = 0.0
    middle: float = 0.0
    enclosed: float = 0.0

    @property
    def relevance(self) -> float:
        """Low for a neighbour at the stored picture's edge. A crop may come from anywhere in it."""
        return min(1, max(self.middle / NEAR_THE_MIDDLE, self.enclosed**4))

    @classmethod
    def of(cls, images: Images, place: int, query: Picture, fit: Fit) -> Overlay:
        stored, extent = images.swatches[place].reshape(-1, 3), images.extents[place]
        cells = math.isqrt(len(stored))
        seen, visible = _seen(cells, extent, query.within(256), fit.transform)
        offsets = _offsets(cells, images.boxes[place])
        visible &= np.abs(offsets).max(axis=1) <= 0.5
        if not visible.any():
            return cls()
        distances = _distances(stored[visible], seen[visible])
        spanned = _area(fit.stored) / (visible.mean() * extent.prod())
        weights = np.exp(-np.square(offsets[visible] / FOCUS).sum(axis=1) / 2)
        agreement = np.average(np.exp(-np.square(distances / TOLERANCE)), weights=weights)
        corners = images.boxes[place].reshape(2, 2) * extent
        offset = (fit.stored.mean(axis=0) - corners.mean(axis=0)) / (corners[1] - corners[0] + 1e-6)
        middle = np.exp(-np.square(offset / MIDDLE).sum() / 2)
        frame = (np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * query.size / max(query.size)).astype(np.float32)
        enclosed = cv2.intersectConvexConvex(frame, fit.outline)[0] / cv2.contourArea(frame)
        return cls(*map(float, (min(spanned, 1), agreement, distances.mean(), middle, enclosed)))


def _offsets(cells: int, box: np.ndarray) -> np.ndarray:
    """(cells², 2): where each cell lies from the box's middle, in shares of its width and height."""
    centres = (np.arange(cells) + 0.5) / cells
    points = np.stack(np.meshgrid(centres, centres), axis=2).reshape(-1, 2)
    return (points - (box[:2] + box[2:]) / 2) / (box[2:] - box[:2] + 1e-6)


def _area(points: np.ndarray) -> float:
    """Of the rectangle that evenly spread points with this covariance fill. One stray would swell a hull."""
    return 12 * math.sqrt(max(np.linalg.det(np.cov(points.T)), 0))


def _seen(
    cells: int, extent: np.ndarray, query: Picture, transform: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The query's colour under each cell, and whether the cell is inside the query."""
    pixels = max(query.size)
    to_stored = np.diag([*(extent / SAMPLES), 1]) @ [[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]]
    to_pixels = np.array([[pixels, 0, -0.5], [0, pixels, -0.5], [0, 0, 1]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    warped = cv2.warpPerspective(query.opaque, to_pixels @ transform @ to_stored, (SAMPLES,) * 2, flags=flags)
    colours = cv2.resize(warped, (cells, cells), interpolation=cv2.INTER_AREA).reshape(-1, 4)
    return colours[:, :3], colours[:, 3] > 250


def _distances(stored: np.ndarray, seen: np.ndarray) -> np.ndarray:
    both = np.stack([stored, seen]) + np.float32(NEAR_BLACK)
    gains = np.divide(*both.mean(axis=1))
    exposure = np.cbrt(gains.prod())
    both[1] *= np.clip(exposure, 1 / MAX_EXPOSURE, MAX_EXPOSURE) * np.clip(
        gains / exposure, 1 / MAX_TINT, MAX_TINT
    )
    first, second = cv2.cvtColor(both / np.float32(255 + NEAR_BLACK), cv2.COLOR_RGB2Lab)
    return np.linalg.norm((first - second) * LAB_WEIGHTS, axis=1)
