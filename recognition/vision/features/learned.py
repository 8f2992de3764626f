"""DINOv2's embedding of a whole picture."""

from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np

from recognition.pictures.picture import Picture
from recognition.vision.classify.vectors import unit
from recognition.vision.features.base import (
    ZERO,
    Features,
    Layout,
    PlainEmbedder,
    centre_weights,
    signed_bytes,
)
from recognition.vision.networks.dinov2 import DINOV2
from recognition.vision.networks.weights import WEIGHTS

SUMMARY, MEAN_PATCH, MIDDLE, SPREAD = range(4)


@dataclass(frozen=True)
class Learned(PlainEmbedder):
    """The class token, the mean patch, and the mean and spread of those within about `focus` of the middle.

    The spread notices a few odd patches, such as spots on a leaf, which a mean hides.
    """

    focus: float = 0.17
    weights: str = WEIGHTS["learned"].sha256

    name: ClassVar[str] = "learned"
    title: ClassVar[str] = "DINOv2"
    cost: ClassVar[float] = 100
    layout: ClassVar[Layout] = "whole"

    def extract(self, picture: Picture) -> Features:
        tokens = DINOV2(picture)
        weights = centre_weights(tokens.patches.shape[:2], self.focus)
        near_middle = partial(np.tensordot, weights / weights.sum())
        spread = np.sqrt(near_middle(np.square(tokens.patches - near_middle(tokens.patches))))
        mean, middle = tokens.patches.mean(axis=(0, 1)), near_middle(tokens.earlier_patches)
        rows = np.stack([tokens.summary, mean, middle, spread - spread.mean()])
        return Features.whole(signed_bytes(rows), picture, rows=len(rows))

    def vector(self, features: Features) -> np.ndarray:
        return unit(unit(features.descriptors[[SUMMARY, MIDDLE, SPREAD]] - np.float32(ZERO)).ravel())


EXTRACTOR = Learned()
