"""DINOv2's summary of a whole picture."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from recognition.vision.features import dinov2
from recognition.vision.features.base import Features, Layout
from recognition.vision.picture import Picture

ZERO = 128
SUMMARY, MEAN_PATCH = 0, 1


@dataclass(frozen=True)
class Learned:
    """Two rows of bytes around `ZERO`: the class token, which retrieval compares, and the mean patch."""

    name: ClassVar[str] = "learned"
    title: ClassVar[str] = "DINOv2"
    cost: ClassVar[float] = 160
    layout: ClassVar[Layout] = "whole"

    def extract(self, picture: Picture) -> Features:
        tokens = dinov2.tokens(picture)
        rows = np.stack([tokens.summary, tokens.patches.mean(axis=(0, 1))])
        scaled = rows * (127 / np.abs(rows).max(axis=1, keepdims=True))
        return Features.whole(np.rint(ZERO + scaled).astype(np.uint8), picture, rows=2)


EXTRACTOR = Learned()
