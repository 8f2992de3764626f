"""DINOv2's embedding of a whole picture."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from recognition.vision.classify.vectors import unit
from recognition.vision.features.base import ZERO, Features, Layout, signed_bytes
from recognition.vision.features.embedding import centre_weights
from recognition.vision.networks.dinov2 import DINOV2
from recognition.vision.networks.weights import WEIGHTS
from recognition.vision.picture import Picture

SUMMARY, MEAN_PATCH, MIDDLE = range(3)


@dataclass(frozen=True)
class Learned:
    """Three rows: the class token, the mean patch, and the patches within about `focus` of the middle."""

    focus: float = 0.17
    weights: str = WEIGHTS["learned"].sha256

    name: ClassVar[str] = "learned"
    title: ClassVar[str] = "DINOv2"
    cost: ClassVar[float] = 100
    layout: ClassVar[Layout] = "whole"

    def extract(self, picture: Picture) -> Features:
        tokens = DINOV2(picture)
        middle = np.tensordot(centre_weights(tokens.patches.shape[:2], self.focus), tokens.earlier_patches)
        rows = np.stack([tokens.summary, tokens.patches.mean(axis=(0, 1)), middle])
        return Features.whole(signed_bytes(rows), picture, rows=len(rows))

    def vector(self, features: Features) -> np.ndarray:
        return unit(unit(features.descriptors[[SUMMARY, MIDDLE]] - np.float32(ZERO)).ravel())

    def closer(self) -> Learned:
        return self

    def text_vectors(self, texts: Sequence[str]) -> None:
        return None


EXTRACTOR = Learned()
