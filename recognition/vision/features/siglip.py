"""SigLIP 2's embedding of a whole picture."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from recognition.pictures.picture import Picture
from recognition.vision.classify.vectors import unit
from recognition.vision.features.base import Features, Layout, centre_weights
from recognition.vision.networks.siglip import GRID, SIGLIP
from recognition.vision.networks.siglip_text import embed_texts
from recognition.vision.networks.weights import WEIGHTS
from recognition.vision.studio import Cutout, is_studio


@dataclass(frozen=True)
class Siglip:
    """The mean over one or two views, with attention drawn to within about `focus` of the middle.

    A studio picture's second view is its foreground. Another's is its central share `zoom`, if that is set.
    """

    focus: float = 0.3
    zoom: float | None = None
    weights: str = WEIGHTS["siglip"].sha256

    name: ClassVar[str] = "siglip"
    title: ClassVar[str] = "SigLIP 2"
    cost: ClassVar[float] = 240
    layout: ClassVar[Layout] = "whole"

    def extract(self, picture: Picture) -> Features:
        emphasis = centre_weights((GRID, GRID), self.focus).ravel()
        vector = unit(
            np.sum([unit(SIGLIP.pool(SIGLIP(view), emphasis)) for view in self._views(picture)], axis=0)
        )
        # A few of its values are so large that single bytes would be too coarse for the rest.
        return Features.whole(vector.astype("<f2").view(np.uint8), picture)

    def _views(self, picture: Picture) -> list[Picture]:
        if is_studio(picture):
            return [picture, Picture.of(Cutout.of(picture).rgb)]
        if self.zoom:
            margin = (1 - self.zoom) / 2
            return [picture, picture.cropped((margin, margin, 1 - margin, 1 - margin))]
        return [picture]

    def vector(self, features: Features) -> np.ndarray:
        return features.descriptors[0].view("<f2").astype(np.float32)

    def closer(self) -> Siglip:
        return replace(self, zoom=0.7)

    def text_vectors(self, texts: Sequence[str]) -> np.ndarray | None:
        return embed_texts(texts)


EXTRACTOR = Siglip()
