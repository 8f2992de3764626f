"""DINOv2's summary of a whole picture."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from recognition.vision.features import dinov2
from recognition.vision.features.base import Features, Layout
from recognition.vision.picture import Picture

ZERO = 128
SUMMARY, MEAN_PATCH, MIDDLE = range(3)


@dataclass(frozen=True)
class Learned:
    """Three rows of bytes around `ZERO`: the class token, the mean patch, and the patches of the middle.

    `focus` is the deviation of the Gaussian that weighs the middle, as a share of the width and the height.
    """

    focus: float = 0.17

    name: ClassVar[str] = "learned"
    title: ClassVar[str] = "DINOv2"
    cost: ClassVar[float] = 120
    layout: ClassVar[Layout] = "whole"

    def extract(self, picture: Picture) -> Features:
        tokens = dinov2.tokens(picture)
        down, across = map(self._weights, tokens.patches.shape[:2])
        middle = across @ np.tensordot(down, tokens.earlier_patches, 1)
        rows = np.stack([tokens.summary, tokens.patches.mean(axis=(0, 1)), middle])
        scaled = rows * (127 / np.abs(rows).max(axis=1, keepdims=True))
        return Features.whole(np.rint(ZERO + scaled).astype(np.uint8), picture, rows=len(rows))

    def _weights(self, count: int) -> np.ndarray:
        offsets = (np.arange(count) + 0.5) / count - 0.5
        return np.exp(-((offsets / self.focus) ** 2) / 2)


EXTRACTOR = Learned()
