"""A tiny colour copy of each picture, which verification lays over the query."""

from dataclasses import dataclass
from typing import ClassVar

import cv2

from recognition.pictures.picture import Picture
from recognition.vision.features.base import Features, Layout


@dataclass(frozen=True)
class Swatches:
    cells: int = 16

    name: ClassVar[str] = "swatches"
    title: ClassVar[str] = "Swatches"
    cost: ClassVar[float] = 0.5
    layout: ClassVar[Layout] = "whole"

    def extract(self, picture: Picture) -> Features:
        return Features.whole(
            cv2.resize(picture.rgb, (self.cells,) * 2, interpolation=cv2.INTER_AREA), picture
        )


SWATCHES = Swatches()
