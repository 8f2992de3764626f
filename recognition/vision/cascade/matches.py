"""Stored images that geometry confirms in the query, grouped by where they lie."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import cv2
import numpy as np

from recognition.vision.cascade.query import Query
from recognition.vision.ranking import best_first
from recognition.vision.retrieval.index_view import IndexView
from recognition.vision.retrieval.verification import Fit

if TYPE_CHECKING:
    from recognition.vision.stages.tree import TreeStage

SHORTLIST = 60
MISSES_IN_A_ROW = 6
TRIES_PER_SUBJECT = 3


@dataclass(frozen=True, eq=False)
class VerifiedMatch:
    row: int
    subject: int
    fit: Fit

    @cached_property
    def hull(self) -> np.ndarray:
        return cv2.convexHull(self.fit.query)

    def prominence(self, extent: tuple[float, float]) -> float:
        """How much of the query the outline covers, counting its middle most."""
        corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
        windows = ((1 + corners * share) / 2 * extent for share in (1, 1 / 2, 1 / 4))
        return sum(covered_share(window.astype(np.float32), self.fit.outline) for window in windows)

    def overlaps(self, other: VerifiedMatch) -> bool:
        return overlap(self.hull, other.hull)


def covered_share(polygon: np.ndarray, cover: np.ndarray) -> float:
    return cv2.intersectConvexConvex(polygon, cover)[0] / max(cv2.contourArea(polygon), 1e-12)


def overlap(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether a quarter of either convex polygon lies in the other."""
    return covered_share(*sorted([first, second], key=cv2.contourArea)) >= 0.25


def verify_shortlist(
    query: Query, stages: Sequence[TreeStage], index_view: IndexView, image_scores: np.ndarray
) -> list[VerifiedMatch]:
    """Verifies the best images for as long as they keep being confirmed. Most inliers first."""
    found: list[VerifiedMatch] = []
    tries: Counter[int] = Counter()
    misses = 0
    for row in best_first(image_scores, SHORTLIST).tolist():
        subject = int(index_view.owners[row])
        if misses == MISSES_IN_A_ROW or image_scores[row] <= 0:
            break
        if tries[subject] == TRIES_PER_SUBJECT:
            continue
        tries[subject] += 1
        fit = query.fit(row, stages)
        if fit is not None:
            found.append(VerifiedMatch(row, subject, fit))
        misses = 0 if fit is not None and fit.convincing else misses + 1
    return sorted(found, key=lambda match: -match.fit.inliers)


def by_place(matches: Sequence[VerifiedMatch]) -> list[list[VerifiedMatch]]:
    """Convincing matches at one place are rival names for one thing; those elsewhere are other things."""
    places: list[list[VerifiedMatch]] = []
    for match in (match for match in matches if match.fit.convincing):
        for place in places:
            if any(match.subject == other.subject for other in place) or place[0].overlaps(match):
                place.append(match)
                break
        else:
            places.append([match])
    return places
