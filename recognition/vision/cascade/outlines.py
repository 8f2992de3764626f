"""What verified matches draw on the query: outlines, and pairs of points."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from recognition.vision.answer import MatchedPoints, Region
from recognition.vision.cascade.evidence import Evidence
from recognition.vision.cascade.matches import VerifiedMatch, overlap
from recognition.vision.cascade.query import Query
from recognition.vision.retrieval.index_view import NO_CLASS
from recognition.vision.retrieval.verification import CONVINCING_INLIERS, project, verify
from recognition.vision.stages.tree import KeypointStage

MAX_COPIES = 12
UNVERIFIED_PAIRS = 20


def outlines(evidence: Evidence, located: Sequence[VerifiedMatch], scores: np.ndarray) -> list[Region]:
    """One for each match, and for each further copy of the same thing."""
    found = [*located, *(copy for match in located for copy in _copies(evidence, match, located))]
    return [outline_of(evidence, match, float(scores[match.subject])) for match in found]


def every_outline(evidence: Evidence, min_inliers: int = CONVINCING_INLIERS) -> list[tuple[Region, int]]:
    """Of every match and its copies, each with its inliers. Rivals for one place are all there."""
    matches = [match for match in evidence.matches if match.fit.inliers >= min_inliers]
    copies = [copy for match in matches if match.fit.convincing for copy in _copies(evidence, match, [match])]
    return [(outline_of(evidence, match, 0), match.fit.inliers) for match in matches + copies]


def _copies(
    evidence: Evidence, first: VerifiedMatch, located: Sequence[VerifiedMatch]
) -> Iterator[VerifiedMatch]:
    images, place = evidence.index_view.locate(first.row)
    stored, asked = evidence.query.pairs(first.row, evidence.keypoint_stages)
    taken = [match.fit.outline for match in located]
    for _ in range(MAX_COPIES):
        free = ~np.any([_inside(outline, asked[:, :2]) for outline in taken], axis=0)
        stored, asked = stored[free], asked[free]
        fit = verify(stored, asked, images.extents[place])
        if fit is None or not fit.convincing:
            return
        # A second view of the same spot is a repeated pattern, such as a row of windows.
        if any(overlap(fit.outline, outline) for outline in taken):
            return
        taken.append(fit.outline)
        yield replace(first, fit=fit)


def _inside(outline: np.ndarray, points: np.ndarray) -> np.ndarray:
    """For a convex outline that runs clockwise on screen."""
    edges, offsets = np.roll(outline, -1, axis=0) - outline, points[:, None] - outline
    return np.asarray((edges[:, 0] * offsets[..., 1] >= edges[:, 1] * offsets[..., 0]).all(axis=1))


def outline_of(evidence: Evidence, match: VerifiedMatch, score: float) -> Region:
    images, place = evidence.index_view.locate(match.row)
    x1, y1, x2, y2 = images.boxes[place] * np.tile(images.extents[place], 2)
    picture = evidence.query.view.picture
    to_pixels = np.divide(picture.full_size, picture.size) * max(picture.size)
    corners = project(match.fit.transform, np.array([[x1, y1], [x2, y1], [x2, y2], [x1, y2]])) * to_pixels
    if evidence.query.is_mirrored:
        corners[:, 0] = picture.full_size[0] - corners[:, 0]
    class_id = int(evidence.index_view.class_ids[match.subject])
    region = Region.of_polygon(None if class_id == NO_CLASS else class_id, score, corners, picture.full_size)
    return replace(region, image_id=int(images.ids[place]))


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
