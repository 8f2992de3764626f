"""Pictures that there is nothing to recognize in."""

from typing import Literal

import cv2

from recognition.pictures.picture import Picture

MIN_SIDE = 16
BLANK_LEVELS = 3


def defect(picture: Picture) -> Literal["tiny", "blank"] | None:
    if min(picture.full_size) < MIN_SIDE:
        return "tiny"
    ranges = (cv2.minMaxLoc(channel)[:2] for channel in cv2.split(picture.rgb))
    return "blank" if all(high - low <= BLANK_LEVELS for low, high in ranges) else None
