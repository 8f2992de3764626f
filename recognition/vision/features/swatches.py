"""What the index keeps of every picture: a tiny colour copy for verification, and its white margins."""

from dataclasses import dataclass
from typing import ClassVar

import cv2
import numpy as np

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


STEPS = 255


@dataclass(frozen=True)
class Margins:
    """Gives the box (x1, y1, x2, y2) inside the margins, in `STEPS` of the width and height."""

    white: int = 240

    name: ClassVar[str] = "margins"
    title: ClassVar[str] = "Margins"
    cost: ClassVar[float] = 0.2
    layout: ClassVar[Layout] = "whole"

    def extract(self, picture: Picture) -> Features:
        content = cv2.bitwise_not(cv2.inRange(picture.rgb, np.full(3, self.white), np.full(3, 255)))
        x, y, width, height = cv2.boundingRect(content)
        corners_are_white = not content[[0, 0, -1, -1], [0, -1, 0, -1]].any()
        box = (x, y, x + width, y + height) if corners_are_white and width else (0, 0, *picture.size)
        return Features.whole(np.rint(np.divide(box, picture.size * 2) * STEPS).astype(np.uint8), picture)


MARGINS = Margins()
