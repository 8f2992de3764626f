"""Turns verified sightings into outlines on the query."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from recognition.vision.answer import Region
from recognition.vision.cascade.evidence import Evidence
from recognition.vision.cascade.sightings import Sighting, overlap
from recognition.vision.retrieval.catalog import NO_CLASS
from recognition.vision.retrieval.verification import project, verify

MAX_COPIES = 8


def outlines(evidence: Evidence, seen: Sequence[Sighting], scores: np.ndarray) -> list[Region]:
    """One for each sighting, and for each further copy of the same thing."""
    found = [*seen, *(copy for sighting in seen for copy in _copies(evidence, sighting, seen))]
    return [_region(evidence, sighting, float(scores[sighting.subject])) for sighting in found]


def _copies(evidence: Evidence, first: Sighting, seen: Sequence[Sighting]) -> Iterator[Sighting]:
    images, place = evidence.catalog.locate(first.row)
    stored, asked = evidence.query.pairs(first.row, evidence.keypoint_stages)
    taken = [sighting.fit.outline for sighting in seen]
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


def _region(evidence: Evidence, sighting: Sighting, score: float) -> Region:
    images, place = evidence.catalog.locate(sighting.row)
    x1, y1, x2, y2 = images.boxes[place] * np.tile(images.extents[place], 2)
    picture = evidence.query.view.picture
    to_pixels = np.divide(picture.full_size, picture.size) * max(picture.size)
    corners = project(sighting.fit.transform, np.array([[x1, y1], [x2, y1], [x2, y2], [x1, y2]])) * to_pixels
    if evidence.query.is_mirrored:
        corners[:, 0] = picture.full_size[0] - corners[:, 0]
    (left, top), (right, bottom) = np.clip(
        [corners.min(axis=0), corners.max(axis=0)], 0, picture.full_size
    ).tolist()
    class_id = int(evidence.catalog.class_ids[sighting.subject])
    return Region(
        class_id=None if class_id == NO_CLASS else class_id,
        score=score,
        box=(left, top, right, bottom),
        polygon=[(x, y) for x, y in corners.tolist()],
        image_id=int(images.ids[place]),
    )
