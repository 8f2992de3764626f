"""SURF (Bay, Ess, Tuytelaars and Van Gool, 2008)."""

from dataclasses import dataclass
from typing import ClassVar

import cv2
import numpy as np

from recognition.pictures.picture import Picture
from recognition.vision.features.base import Features, Layout
from recognition.vision.features.surf.descriptor import describe, orient
from recognition.vision.features.surf.detector import detect


@dataclass(frozen=True)
class Surf:
    """Keeps the `budget` strongest points, shared evenly among `tiles` × `tiles` parts of the picture.

    `upright` skips orientation, for pictures that are never turned.
    """

    side: int = 640
    budget: int = 1000
    stored_budget: int = 550
    threshold: float = 4.0
    upright: bool = False
    tiles: int = 1

    name: ClassVar[str] = "surf"
    title: ClassVar[str] = "SURF"
    cost: ClassVar[float] = 17
    layout: ClassVar[Layout] = "keypoints"

    def extract(self, picture: Picture) -> Features:
        grey = picture.grey_at(self.side)
        integral, size = cv2.integral(grey), (grey.shape[1], grey.shape[0])
        blobs = detect(integral, self.threshold)
        points = np.ascontiguousarray(blobs[_by_turns(blobs, size, self.tiles)[: self.budget], :3])
        angles = np.zeros(len(points), np.float32) if self.upright else orient(integral, points)
        frames = np.column_stack([points[:, :2], 2 * points[:, 2], angles])
        return Features.from_pixels(frames, _as_bytes(describe(integral, points, angles)), size)


def _by_turns(blobs: np.ndarray, size: tuple[int, int], tiles: int) -> np.ndarray:
    """The rows of each tile's strongest blob, then of each tile's second strongest, and so on."""
    tile = (blobs[:, :2] * tiles // size) @ (1, tiles)
    order = np.lexsort((-blobs[:, 3], tile))
    turns = np.arange(len(order)) - np.searchsorted(tile[order], tile[order])
    return order[np.argsort(turns, kind="stable")]


def _as_bytes(sums: np.ndarray) -> np.ndarray:
    """Signed square roots at unit length, which does for SURF what RootSIFT does for SIFT."""
    shares = np.abs(sums) / np.maximum(np.abs(sums).sum(axis=1, keepdims=True), 1e-12)
    return np.clip(128.5 + 384 * np.copysign(np.sqrt(shares), sums), 0, 255).astype(np.uint8)


EXTRACTOR = Surf()
