"""Geometric verification: do the matched points agree on one view of the stored image?

Lengths are shares of each picture's longer side, as in `Features`.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from recognition.vision.kernel import kernel

MIN_INLIERS = 5
CONVINCING_INLIERS = 12
# Two examples of a kind, such as two cars, often share a dozen points, and hardly ever this many.
IDENTICAL_INLIERS = 30
HYPOTHESES = 48
TOLERANCE = 0.008
MAX_TURN = math.radians(30)
MAX_STRETCH = 2.0
# With fewer points a homography bends to their noise, and its corners fly off.
PERSPECTIVE_INLIERS = 16
MAX_SQUASH = 5.0
# USAC's degeneracy tests expect coordinates of about the size of pixels.
PIXELS = 640.0
FROM_PIXELS = np.outer([1 / PIXELS, 1 / PIXELS, 1], [PIXELS, PIXELS, 1])


@dataclass(frozen=True, eq=False)
class Fit:
    """`transform` takes stored points to query points. `outline` is the stored image's frame, so taken."""

    transform: np.ndarray
    stored: np.ndarray
    query: np.ndarray
    outline: np.ndarray

    @property
    def inliers(self) -> int:
        return len(self.query)

    @property
    def convincing(self) -> bool:
        return self.inliers >= CONVINCING_INLIERS

    @property
    def identical(self) -> bool:
        return self.inliers >= IDENTICAL_INLIERS


def verify(stored: np.ndarray, query: np.ndarray, extent: np.ndarray) -> Fit | None:
    """`stored` and `query` are the (n, 4) frames of tentative pairs, the likeliest first."""
    if len(stored) < MIN_INLIERS:
        return None
    group = _distinct(stored, query, _largest_group(stored, query))
    if len(group) < MIN_INLIERS:
        return None
    return _refined(stored, query, group, extent, perspective=True) or _refined(
        stored, query, group, extent, perspective=False
    )


def project(transform: np.ndarray, points: np.ndarray) -> np.ndarray:
    return cv2.perspectiveTransform(points[None].astype(np.float32), transform)[0]


def _refined(
    stored: np.ndarray, query: np.ndarray, chosen: np.ndarray, extent: np.ndarray, perspective: bool
) -> Fit | None:
    """Fits the chosen pairs, then lets the fit choose among all pairs, for as long as more join."""
    fit = None
    for _ in range(4):
        bends = perspective and len(chosen) >= PERSPECTIVE_INLIERS
        transform = _estimate(stored[chosen, :2], query[chosen, :2], bends)
        if transform is None:
            break
        chosen = _distinct(stored, query, _agreeing(transform, stored, query))
        outline = _outline(transform, extent)
        if outline is None or len(chosen) < (fit.inliers if fit else MIN_INLIERS):
            break
        settled = fit is not None and len(chosen) == fit.inliers
        fit = Fit(transform, stored[chosen, :2], query[chosen, :2], outline)
        if settled or len(chosen) == MIN_INLIERS:
            break
    return fit


def _estimate(stored: np.ndarray, query: np.ndarray, bends: bool) -> np.ndarray | None:
    points = stored * PIXELS, query * PIXELS
    if bends:
        found = cv2.findHomography(*points, cv2.USAC_FAST, TOLERANCE * PIXELS / 2, maxIters=200)[0]
    else:
        found = cv2.estimateAffine2D(*points, ransacReprojThreshold=TOLERANCE * PIXELS, maxIters=100)[0]
    if found is None:
        return None
    return (found if bends else np.concatenate([found, [[0, 0, 1]]])) * FROM_PIXELS


@kernel
def _outline(transform: np.ndarray, extent: np.ndarray) -> np.ndarray | None:
    """None if no camera could see a flat thing so: mirrored, folded over the horizon, or squashed flat."""
    (a, b, c), (d, e, f), (g, h, i) = transform[0], transform[1], transform[2]
    outline, depths = np.empty((4, 2), np.float32), np.empty(4)
    for n, (right, bottom) in enumerate(((0, 0), (1, 0), (1, 1), (0, 1))):
        u, v = right * extent[0], bottom * extent[1]
        depths[n] = g * u + h * v + i
        outline[n, 0], outline[n, 1] = (a * u + b * v + c) / depths[n], (d * u + e * v + f) / depths[n]
    determinant = a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g)
    if depths.min() * MAX_SQUASH <= depths.max() or determinant <= 0:
        return None
    xu, yu = (outline[1] + outline[2] - outline[0] - outline[3]) / extent[0]
    xv, yv = (outline[2] + outline[3] - outline[0] - outline[1]) / extent[1]
    # Their sum and their difference are twice the longest and the shortest stretch.
    even, uneven = math.hypot(xu + yv, yu - xv), math.hypot(xu - yv, yu + xv)
    return outline if even + uneven < MAX_SQUASH * abs(even - uneven) else None


@kernel
def _alike(turn: float, growth: float, expected_turn: float, expected_growth: float) -> bool:
    apart = abs((turn - expected_turn + math.pi) % math.tau - math.pi)
    return apart < MAX_TURN and 1 / MAX_STRETCH < growth / expected_growth < MAX_STRETCH


@kernel
def _largest_group(stored: np.ndarray, query: np.ndarray) -> np.ndarray:
    """Each pair's frames imply a shift, turn and zoom. Finds the one that most other pairs roughly share."""
    turns, growths = query[:, 3] - stored[:, 3], query[:, 2] / stored[:, 2]
    best, group = np.empty(0, np.int64), np.empty(len(stored), np.int64)
    for anchor in range(min(HYPOTHESES, len(stored))):
        cos, sin = growths[anchor] * np.cos(turns[anchor]), growths[anchor] * np.sin(turns[anchor])
        count = 0
        for n in range(len(stored)):
            u, v = stored[n, 0] - stored[anchor, 0], stored[n, 1] - stored[anchor, 1]
            x, y = query[n, 0] - query[anchor, 0], query[n, 1] - query[anchor, 1]
            miss = (u * cos - v * sin - x) ** 2 + (u * sin + v * cos - y) ** 2
            near = miss < 0.1 * (x * x + y * y) + 4 * TOLERANCE**2
            if near and _alike(turns[n], growths[n], turns[anchor], growths[anchor]):
                group[count] = n
                count += 1
        if count > len(best):
            best = group[:count].copy()
    return best


@kernel
def _agreeing(transform: np.ndarray, stored: np.ndarray, query: np.ndarray) -> np.ndarray:
    """The pairs whose place, direction and size all follow `transform`."""
    agrees = np.zeros(len(stored), np.bool_)
    (a, b, c), (d, e, f), (g, h, i) = transform[0], transform[1], transform[2]
    for n in range(len(stored)):
        u, v = stored[n, 0], stored[n, 1]
        depth = g * u + h * v + i
        x, y = (a * u + b * v + c) / depth, (d * u + e * v + f) / depth
        if depth <= 0 or (x - query[n, 0]) ** 2 + (y - query[n, 1]) ** 2 > TOLERANCE**2:
            continue
        xu, xv, yu, yv = (a - g * x) / depth, (b - h * x) / depth, (d - g * y) / depth, (e - h * y) / depth
        # A keypoint's direction is a gradient, which turns with the inverse transpose.
        cos, sin = np.cos(stored[n, 3]), np.sin(stored[n, 3])
        direction = math.atan2(xu * sin - xv * cos, yv * cos - yu * sin)
        growth = math.sqrt(abs(xu * yv - xv * yu))
        agrees[n] = _alike(query[n, 3], query[n, 2] / stored[n, 2], direction, growth)
    return np.flatnonzero(agrees)


@kernel
def _distinct(stored: np.ndarray, query: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Keeps the first pair at each spot of either picture, so that a repeated pattern counts once."""
    spots = 160
    taken = np.zeros((2, spots + 1, spots + 1), np.bool_)
    kept = np.zeros(len(pairs), np.bool_)
    for k, n in enumerate(pairs):
        u, v = int(stored[n, 0] * spots), int(stored[n, 1] * spots)
        x, y = int(query[n, 0] * spots), int(query[n, 1] * spots)
        if not (taken[0, u, v] or taken[1, x, y]):
            kept[k] = taken[0, u, v] = taken[1, x, y] = True
    return pairs[kept]
