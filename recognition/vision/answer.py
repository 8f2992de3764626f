"""What a search finds. Coordinates are pixels of the upright, full-size query."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np


class Ranked(NamedTuple):
    """A class or an image, and the confidence from 0 to 1 that it is what the query shows."""

    id: int
    score: float


@dataclass(frozen=True)
class Region:
    """An outline from a verified match names its `image_id`; a detector's box has none."""

    class_id: int | None
    score: float
    box: tuple[float, float, float, float]
    polygon: list[tuple[float, float]]
    image_id: int | None = None

    @classmethod
    def of_box(cls, class_id: int | None, score: float, box: np.ndarray) -> Region:
        x1, y1, x2, y2 = box.tolist()
        return cls(class_id, score, (x1, y1, x2, y2), [(x1, y1), (x2, y1), (x2, y2), (x1, y2)])

    @classmethod
    def of_polygon(
        cls, class_id: int | None, score: float, points: np.ndarray, size: tuple[int, int]
    ) -> Region:
        """The polygon may reach out of a picture of `size`. The box does not."""
        (x1, y1), (x2, y2) = np.clip([points.min(axis=0), points.max(axis=0)], 0, size).tolist()
        return cls(class_id, score, (x1, y1, x2, y2), [(x, y) for x, y in points.tolist()])


@dataclass(frozen=True, eq=False)
class LabelMap:
    """`cells` is (rows, columns) of class ids over the searched area, with -1 for nothing."""

    cells: np.ndarray


@dataclass(frozen=True, eq=False)
class MatchedPoints:
    """Pairs of points, (n, 2) each, as shares of the width and height of their own picture."""

    query: np.ndarray
    stored: np.ndarray
    verified: bool


Reason = Literal["blank", "tiny", "unconvincing", "ambiguous", "background"]


@dataclass(frozen=True, eq=False)
class Answer:
    """With no match, `reason` says why. A match on an unlabelled image has `match_image` alone."""

    match_class: int | None = None
    match_image: int | None = None
    reason: Reason | None = None
    confidence: float = 0.0
    calibrated: bool = True
    """Under the published schemes and scorings, scores are shares of the vote and not confidences."""
    classes: list[Ranked] = field(default_factory=list)
    candidates: list[int] = field(default_factory=list)
    """For "ambiguous": the classes of which it is one."""
    images: list[Ranked] = field(default_factory=list)
    regions: list[Region] = field(default_factory=list)
    inliers: dict[int, int] = field(default_factory=dict)
    """For each verified image, how many points agree."""
    seconds: dict[str, float] = field(default_factory=dict)
    """The time of each stage that ran, in order."""
    heat_map: np.ndarray | None = None
    """(rows, columns) from 0 to 1 over the searched area: how strongly each spot shows something known."""
    label_map: LabelMap | None = None
