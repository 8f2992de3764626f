"""Metrics of a ranked list and of boxes, and their values at chance."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from recognition.vision.answer import Region
from recognition.vision.corpus import Box
from recognition.vision.localize.boxes import overlaps

RANKING_LENGTH = 200
"""The length of the ranked list that average precision is taken over."""
REPORTED_TOP_K = 6
MIN_IOU = 0.5


def average_precision(hits: Sequence[bool], relevant: int) -> float:
    """A relevant image that is not in the list counts as 0."""
    from sklearn.metrics import average_precision_score

    found = sum(hits)
    return float(average_precision_score(hits, -np.arange(len(hits)))) * found / relevant if found else 0.0


def chance_average_precision(relevant: int, images: int) -> float:
    """The expected average precision of a shuffled list."""
    ranks = np.arange(1, min(RANKING_LENGTH, images) + 1)
    above = (ranks - 1) * (relevant - 1) / max(images - 1, 1)
    return float(((1 + above) / ranks).sum() / images)


def chance_top_k(top: int, truths: Sequence[int], sizes: Mapping[int, int]) -> float:
    """The better of naming `top` classes at random, and of always naming the largest ones."""
    largest = set(sorted(sizes, key=lambda class_id: -sizes[class_id])[:top])
    return max(min(top / len(sizes), 1.0), sum(truth in largest for truth in truths) / len(truths))


class BoxCounts(NamedTuple):
    right: int
    found: int
    true: int


def count_boxes(regions: Sequence[Region], boxes: Sequence[Box], size: tuple[int, int]) -> BoxCounts:
    """Greedy matching by confidence: each region takes the free box of its class with the highest IoU."""
    corners = np.array([(box.x1, box.y1, box.x2, box.y2) for box in boxes]) * (*size, *size)
    classes, free = np.array([box.class_id for box in boxes]), np.ones(len(boxes), bool)
    for region in sorted(regions, key=lambda each: -each.score):
        fits = overlaps(np.array([region.box]), corners)[0] * (free & (classes == region.class_id))
        if fits.max() >= MIN_IOU:
            free[fits.argmax()] = False
    return BoxCounts(int((~free).sum()), len(regions), len(boxes))
