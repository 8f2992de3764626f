"""Metrics of a ranked list and of boxes, and their values at chance."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from recognition.pictures.picture import Corners
from recognition.vision.answer import Region
from recognition.vision.corpus import Box
from recognition.vision.localize.boxes import overlaps

RANKING_LENGTH = 200
"""The length of the ranked list that average precision is taken over."""
REPORTED_TOP_K = 6
MIN_IOU = 0.5


def average_precision(hits: Sequence[bool], relevant: int) -> float:
    """A relevant image that is not in the list counts as 0."""
    # scikit-learn's takes milliseconds to check its arguments, which adds up over a report.
    ranks = np.flatnonzero(hits) + 1
    return float((np.arange(1, len(ranks) + 1) / ranks).sum() / relevant)


def chance_average_precision(relevant: int, images: int) -> float:
    """The expected average precision of a shuffled list."""
    ranks = np.arange(1, min(RANKING_LENGTH, images) + 1)
    above = (ranks - 1) * (relevant - 1) / max(images - 1, 1)
    return float(((1 + above) / ranks).sum() / images)


def chance_top_k(top: int, truths: Sequence[int], sizes: Mapping[int, int]) -> float:
    """The better of naming `top` classes at random, and of always naming the largest ones."""
    largest = set(sorted(sizes, key=lambda class_id: -sizes[class_id])[:top])
    return max(min(top / len(sizes), 1.0), sum(truth in largest for truth in truths) / len(truths))


@dataclass(frozen=True)
class BoxMatch:
    """A region that lies on a true box ("hit") or on none ("false"), or a true box with no region ("miss").

    `corners` are shares of the picture. Reports of release 0.1.0 kept none.
    """

    kind: Literal["hit", "false", "miss"]
    class_id: int
    score: float = 0.0
    corners: Corners | None = None


def match_boxes(regions: Sequence[Region], boxes: Sequence[Box], size: tuple[int, int]) -> list[BoxMatch]:
    """Greedy matching by confidence: each region takes the free box of its class with the highest IoU."""
    corners = [(box.x1, box.y1, box.x2, box.y2) for box in boxes]
    classes, free = np.array([box.class_id for box in boxes]), np.ones(len(boxes), bool)
    scale, matches = np.tile(size, 2), []
    for region in sorted(regions, key=lambda each: -each.score):
        if region.class_id is None:
            continue
        ious = overlaps(np.array([region.box]), np.multiply(corners, scale))[0] * (
            free & (classes == region.class_id)
        )
        if is_hit := ious.max() >= MIN_IOU:
            free[ious.argmax()] = False
        x1, y1, x2, y2 = (region.box / scale).clip(0, 1).round(4).tolist()
        matches.append(
            BoxMatch("hit" if is_hit else "false", region.class_id, region.score, (x1, y1, x2, y2))
        )
    return matches + [
        BoxMatch("miss", boxes[n].class_id, 0, corners[n]) for n in np.flatnonzero(free).tolist()
    ]


def box_average_precision(matches: Sequence[BoxMatch]) -> float | None:
    """Of one class over many pictures, without interpolation. None if it has no true box."""
    regions = sorted((each for each in matches if each.kind != "miss"), key=lambda each: -each.score)
    boxes = sum(each.kind != "false" for each in matches)
    return average_precision([each.kind == "hit" for each in regions], boxes) if boxes else None
