"""Joins the head's boxes and geometry's outlines into one list of places."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from recognition.vision.answer import Region
from recognition.vision.localize.boxes import areas, covers, overlaps
from recognition.vision.localize.patches.voting import Proposals
from recognition.vision.localize.tiles import Photo

SAME_PLACE = 0.5
# With this many inliers, an outline counts for half of a fully supported box.
HALF_INLIERS = 20
MIN_GEOMETRY = 0.15


class Candidate(NamedTuple):
    """`box` is in shares of the photo. `support` is the head's and `geometry` the outlines', from 0 to 1."""

    box: np.ndarray
    support: float
    geometry: float = 0.0
    outline: Region | None = None


def candidates(proposals: Proposals, outlines: Sequence[tuple[Region, int]], photo: Photo) -> list[Candidate]:
    """The strongest first. `outlines` come with their inliers. Those at one place vote on its box."""
    outlines = [(outline, inliers) for outline, inliers in outlines if areas(np.array(outline.box)) >= 1]
    boxes = np.array([photo.shares(outline.box) for outline, _ in outlines]).reshape(-1, 4)
    votes = np.array([inliers * _uprightness(outline) for outline, inliers in outlines])
    found = []

    def place(box: np.ndarray, support: float) -> Candidate:
        here = votes * (overlaps(box[None], boxes)[0] > SAME_PLACE)
        if not here.any():
            return Candidate(box, support)
        votes[here > 0] = 0
        geometry = here.sum() / (here.sum() + HALF_INLIERS)
        box = np.average([box, here @ boxes / here.sum()], axis=0, weights=[support, geometry])
        return Candidate(box, support, float(geometry), outlines[here.argmax()][0])

    for row in np.argsort(-proposals.supports):
        found.append(place(proposals.boxes[row], float(proposals.supports[row])))
    while votes.any():
        alone = place(boxes[((overlaps(boxes, boxes) > SAME_PLACE) @ votes * (votes > 0)).argmax()], 0)
        # Across the head's boxes, an outline is mostly a pattern that fitted at a wrong place.
        rival = (covers(alone.box[None], proposals.boxes)[0] * proposals.supports).max(initial=0)
        if (geometry := alone.geometry * (1 - rival / 2)) >= MIN_GEOMETRY:
            found.append(alone._replace(geometry=float(geometry)))
    return sorted(found, key=lambda each: -max(each.support, each.geometry))


def _uprightness(outline: Region) -> float:
    """A stored box that is turned in the query holds much besides its thing, so it counts for less."""
    points = np.array(outline.polygon, np.float32)
    return float(cv2.contourArea(points) / np.ptp(points, axis=0).prod()) ** 4 + 1e-6
