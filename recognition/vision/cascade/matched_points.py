"""The pairs of points to draw between a query and one stored image."""

from collections.abc import Sequence

import numpy as np

from recognition.vision.answer import MatchedPoints
from recognition.vision.cascade.query import Query
from recognition.vision.stages.tree import KeypointStage

UNVERIFIED_PAIRS = 20


def matched_points(
    query: Query, row: int, extent: np.ndarray, stages: Sequence[KeypointStage]
) -> MatchedPoints:
    """The points that agree on one view of the image or, failing that, the few that look most alike."""
    query_extent = query.features(stages[0]).extent
    fit = query.fit(row, stages)
    mirrored = None if fit and fit.identical else query.mirrored(stages[0])
    if mirrored and (flipped := mirrored.fit(row, stages[:1])) and flipped.identical:
        shares = flipped.query / query_extent * (-1, 1) + (1, 0)
        return MatchedPoints(shares, flipped.stored / extent, verified=True)
    if fit and fit.convincing:
        return MatchedPoints(fit.query / query_extent, fit.stored / extent, verified=True)
    stored, asked = (frames[:UNVERIFIED_PAIRS, :2] for frames in query.pairs(row, stages))
    return MatchedPoints(asked / query_extent, stored / extent, verified=False)
