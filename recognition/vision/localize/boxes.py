"""Boxes are rows of x1, y1, x2, y2, as shares of a picture's width and height."""

import cv2
import numpy as np

WHOLE = np.array([0, 0, 1, 1], np.float32)
PLAIN = 14
"""Grey levels by which a border may vary, for JPEG's sake."""


def areas(boxes: np.ndarray) -> np.ndarray:
    return (boxes[..., 2] - boxes[..., 0]) * (boxes[..., 3] - boxes[..., 1])


def intersections(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """(n, m): the area that each box of `left` shares with each of `right`."""
    sides = np.minimum(left[:, None, 2:], right[:, 2:]) - np.maximum(left[:, None, :2], right[:, :2])
    return np.maximum(sides, 0).prod(axis=2)


def overlaps(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """(n, m): intersection over union."""
    shared = intersections(left, right)
    return shared / (areas(left)[:, None] + areas(right) - shared + 1e-12)


def covers(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """(n, m): how much of the smaller box lies in the other."""
    return intersections(left, right) / (np.minimum(areas(left)[:, None], areas(right)) + 1e-12)


def suppress(scores: np.ndarray, clashes: np.ndarray) -> np.ndarray:
    """The rows, best first, that clash with no better row that is kept."""
    kept, free = [], np.ones(len(scores), bool)
    for row in np.argsort(-scores, kind="stable"):
        if free[row]:
            kept.append(row)
            free &= ~clashes[row]
    return np.array(kept, np.int64)


def placed_in(boxes: np.ndarray, part: np.ndarray) -> np.ndarray:
    """Maps `part`, given in shares of a box, into the picture."""
    corner, size = boxes[..., :2], boxes[..., 2:] - boxes[..., :2]
    return np.concatenate([corner + part[..., :2] * size, corner + part[..., 2:] * size], axis=-1)


def relative_to(boxes: np.ndarray, frame: np.ndarray) -> np.ndarray:
    """The inverse of `placed_in`: `boxes` in shares of `frame`."""
    corner, size = frame[..., :2], frame[..., 2:] - frame[..., :2]
    return np.concatenate([(boxes[..., :2] - corner) / size, (boxes[..., 2:] - corner) / size], axis=-1)


def in_pixels(boxes: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    return boxes * np.array([shape[1], shape[0]] * 2)


def aspects(boxes: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Width over height, in pixels."""
    return (boxes[..., 2] - boxes[..., 0]) * shape[1] / ((boxes[..., 3] - boxes[..., 1]) * shape[0])


def crop(pixels: np.ndarray, box: np.ndarray, mirrored: bool = False) -> np.ndarray:
    """At least a pixel. Past the picture's edge, the edge repeats."""
    height, width = pixels.shape[:2]
    x1, y1, x2, y2 = np.rint(in_pixels(box, pixels.shape)).astype(int).tolist()
    x1, y1 = min(x1, width - 1), min(y1, height - 1)
    x2, y2 = max(x2, x1 + 1, 1), max(y2, y1 + 1, 1)
    above, below, left, right = (max(side, 0) for side in (-y1, y2 - height, -x1, x2 - width))
    inside = pixels[max(y1, 0) : y2, max(x1, 0) : x2]
    part = cv2.copyMakeBorder(inside, above, below, left, right, cv2.BORDER_REPLICATE)
    return cv2.flip(part, 1) if mirrored else part


def inside_border(grey: np.ndarray) -> np.ndarray:
    """The box left when plain margins are cut away: a frame, letterboxing or a studio backdrop."""
    corners = grey[[0, 0, -1, -1], [0, -1, 0, -1]]
    differs = cv2.absdiff(grey, np.full_like(grey, np.sort(corners)[2])) > PLAIN
    columns, rows = (np.flatnonzero(differs.mean(axis=axis) > 0.02) for axis in (0, 1))
    if min(len(columns), len(rows)) < 24:
        return WHOLE
    # Two more pixels go, so that no trace of the frame's edge is left to learn.
    return np.array([columns[0] + 2, rows[0] + 2, columns[-1] - 1, rows[-1] - 1]) / (grey.shape[::-1] * 2)
