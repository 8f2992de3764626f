"""Scores found regions against true boxes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from recognition.vision.answer import Region
from recognition.vision.corpus import Box
from recognition.vision.localize.boxes import overlaps

ENOUGH_OVERLAP = 0.5


class BoxCounts(NamedTuple):
    right: int
    found: int
    true: int


def count_boxes(regions: Sequence[Region], boxes: Sequence[Box], size: tuple[int, int]) -> BoxCounts:
    """Surest first, each region takes the free box of its class that it overlaps most, if by half."""
    corners = np.array([(box.x1, box.y1, box.x2, box.y2) for box in boxes]) * (*size, *size)
    classes, free = np.array([box.class_id for box in boxes]), np.ones(len(boxes), bool)
    for region in sorted(regions, key=lambda each: -each.score):
        fits = overlaps(np.array([region.box]), corners)[0] * (free & (classes == region.class_id))
        if fits.max() >= ENOUGH_OVERLAP:
            free[fits.argmax()] = False
    return BoxCounts(int((~free).sum()), len(regions), len(boxes))
