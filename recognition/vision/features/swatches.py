"""A tiny colour copy of each picture, to tell apart things that differ only in colour."""

from dataclasses import dataclass
from typing import ClassVar

import cv2
import numpy as np

from recognition.vision.features.base import Features, Layout
from recognition.vision.picture import Picture

# Dim light and a lamp's tint may explain this much of a difference, as a factor on each channel.
MAX_EXPOSURE = 2.0
MAX_TINT = 1.25
OVERSAMPLING = 4


@dataclass(frozen=True)
class Swatches:
    cells: int = 12

    name: ClassVar[str] = "swatches"
    title: ClassVar[str] = "Swatches"
    cost: ClassVar[float] = 0.5
    layout: ClassVar[Layout] = "whole"

    def extract(self, picture: Picture) -> Features:
        return Features.whole(
            cv2.resize(picture.rgb, (self.cells,) * 2, interpolation=cv2.INTER_AREA), picture
        )

    def difference(
        self, swatches: np.ndarray, extent: np.ndarray, query: Picture, transform: np.ndarray
    ) -> float:
        """The mean Lab distance between stored `swatches` and the query where `transform` puts them."""
        seen, visible = self._seen(extent, query.within(256), transform)
        if not visible.any():
            return 0.0
        stored = swatches.reshape(-1, 3)[visible] + np.float32(4)
        seen = seen[visible] + 4
        gains = stored.mean(axis=0) / seen.mean(axis=0)
        exposure = np.cbrt(gains.prod())
        seen *= np.clip(exposure, 1 / MAX_EXPOSURE, MAX_EXPOSURE) * np.clip(
            gains / exposure, 1 / MAX_TINT, MAX_TINT
        )
        first, second = cv2.cvtColor(np.stack([stored, seen]) / np.float32(259), cv2.COLOR_RGB2Lab)
        return float(np.linalg.norm((first - second) * (0.5, 1, 1), axis=1).mean())

    def _seen(
        self, extent: np.ndarray, query: Picture, transform: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        side, pixels = self.cells * OVERSAMPLING, max(query.size)
        to_stored = np.diag([*(extent / side), 1]) @ [[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]]
        to_pixels = np.array([[pixels, 0, -0.5], [0, pixels, -0.5], [0, 0, 1]])
        opaque = cv2.cvtColor(query.rgb, cv2.COLOR_RGB2RGBA)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        warped = cv2.warpPerspective(opaque, to_pixels @ transform @ to_stored, (side, side), flags=flags)
        cells = cv2.resize(warped, (self.cells,) * 2, interpolation=cv2.INTER_AREA).reshape(-1, 4)
        return cells[:, :3].astype(np.float32), cells[:, 3] > 250


SWATCHES = Swatches()
