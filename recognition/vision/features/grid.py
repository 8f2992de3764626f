"""What the descriptors that are sampled on a regular grid have in common."""

from collections.abc import Callable

import cv2
import numpy as np

from recognition.pictures.picture import Picture
from recognition.vision.features.base import Features

Describe = Callable[[Picture, np.ndarray, np.ndarray], np.ndarray]


def on_grid(picture: Picture, sides: tuple[int, ...], patch: int, step: int, describe: Describe) -> Features:
    """Calls `describe(level, x, y)` with the centres of `patch`-pixel squares, at each size in `sides`."""
    levels = []
    for side in sides:
        picture = (
            picture.within(side) if max(picture.size) >= side else picture.resized(side / max(picture.size))
        )
        x, y = (axis.ravel() for axis in np.meshgrid(*(_centres(n, patch, step) for n in picture.size)))
        frames = np.column_stack([x, y, np.full(len(x), patch), np.zeros(len(x))])
        levels.append(Features.from_pixels(frames, describe(picture, x, y), picture.size))
    frames = np.concatenate([level.frames for level in levels])
    return Features(frames, np.concatenate([level.descriptors for level in levels]), levels[0].extent)


def _centres(length: int, patch: int, step: int) -> np.ndarray:
    spare = max(0, length - patch)
    return np.arange(0, spare + 1, step) + (length - spare + spare % step) // 2


def sample(planes: np.ndarray, x: np.ndarray, y: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """(points, offsets, channels) from `planes` (h, w, channels), at each (dx, dy) from each point."""
    rows = np.clip(y[:, None] + offsets[:, 1], 0, planes.shape[0] - 1)
    columns = np.clip(x[:, None] + offsets[:, 0], 0, planes.shape[1] - 1)
    return planes[rows, columns]


def cell_offsets(cells: int, width: int) -> np.ndarray:
    """The centres of `cells` × `cells` squares, each `width` pixels wide, around the origin."""
    along = width * np.arange(cells) - width * (cells - 1) // 2
    return np.array([(dx, dy) for dy in along for dx in along])


def gradients(picture: Picture) -> tuple[np.ndarray, np.ndarray]:
    return cv2.Sobel(picture.grey, cv2.CV_32F, 1, 0, ksize=1), cv2.Sobel(
        picture.grey, cv2.CV_32F, 0, 1, ksize=1
    )
