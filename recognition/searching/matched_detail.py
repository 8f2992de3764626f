"""Which part of a stored picture a photo shows, from the points that they share."""

import cv2
import numpy as np

from recognition.models.results import Area

# A homography through fewer points bends too freely away from them.
POINTS_FOR_PERSPECTIVE = 15
# Each row, times (x, y, w), is at least 0 inside the unit square.
SIDES = np.array([[1, 0, 0], [0, 1, 0], [-1, 0, 1], [0, -1, 1]])


def outline(query: np.ndarray, stored: np.ndarray, area: Area | None = None) -> list[list[float]]:
    """The searched area as it lies on the stored picture, cut off at that picture's edges.

    `query` and `stored` are (n, 2) verified pairs. All points are fractions of their own picture.
    """
    transform = _transform(query, stored)
    if transform is None:
        return []
    x1, y1, x2, y2 = area or (0, 0, 1, 1)
    corners = np.array([[x1, y1, 1], [x2, y1, 1], [x2, y2, 1], [x1, y2, 1]]) @ transform.T
    # Clipping before the division also cuts off what lies beyond the horizon.
    for side in SIDES:
        corners = _clipped(corners, side)
    return (corners[:, :2] / corners[:, 2:]).round(4).tolist()


def _transform(query: np.ndarray, stored: np.ndarray) -> np.ndarray | None:
    """Scaled so that the matched points have a positive w."""
    points = np.column_stack([query, np.ones(len(query))])
    if np.linalg.matrix_rank(points) < 3:
        return None
    if len(query) < POINTS_FOR_PERSPECTIVE:
        return np.vstack([np.linalg.lstsq(points, stored)[0].T, [0, 0, 1]])
    homography = cv2.findHomography(query, stored)[0]
    return None if homography is None else homography / (homography[2] @ points.mean(axis=0))


def _clipped(corners: np.ndarray, side: np.ndarray) -> np.ndarray:
    """One step of Sutherland and Hodgman's algorithm."""
    kept = []
    for start, end in zip(corners, np.roll(corners, -1, axis=0), strict=True):
        here, there = start @ side, end @ side
        if here >= 0:
            kept.append(start)
        if here * there < 0:
            kept.append(start + (end - start) * here / (here - there))
    return np.reshape(kept, (-1, 3))
