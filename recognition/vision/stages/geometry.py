"""The cues of geometric verification: how many points agree, and whether the whole object does."""

from typing import TYPE_CHECKING

import numpy as np

from recognition.vision.cascade.matches import VerifiedMatch, by_place
from recognition.vision.retrieval.verification import MIN_INLIERS
from recognition.vision.stages.base import Cues, Prior

if TYPE_CHECKING:
    from recognition.vision.cascade.evidence import Evidence

SAME_SHAPE = 0.2
MAX_COLOUR_DIFFERENCE = 6.0
# Lab distances, in the units of the cue, and the most that counts.
COLOUR_STEP, MAX_COLOUR_STEPS = 10.0, 3.0
PRIORS = {
    "geometry.inliers": Prior(1.6, 0.7),
    "geometry.coverage": Prior(1.6, 0.7),
    "geometry.agreement": Prior(1.6, 0.7),
    "geometry.middle": Prior(0.5, 0.7),
    "geometry.off_colour": Prior(0.3, 0.4),
    "geometry.colour": Prior(3.0, 1.0),
}


def cues(evidence: Evidence) -> Cues:
    """A shared logo gives inliers but little coverage or agreement, and a neighbour lies off the middle."""
    inliers, coverage, agreement, middle, off_colour, colour = np.zeros(
        (len(PRIORS), evidence.index_view.subjects)
    )
    for match in reversed(evidence.matches):
        subject, overlay = match.subject, evidence.query.overlay(match.row, match.fit)
        inliers[subject] = np.log1p((match.fit.inliers - MIN_INLIERS + 1) / 4)
        strength = inliers[subject] * overlay.relevance
        coverage[subject] = max(coverage[subject], strength * overlay.coverage**0.5)
        agreement[subject] = max(agreement[subject], strength * overlay.agreement)
        middle[subject] = max(middle[subject], strength * overlay.middle)
        if match.fit.convincing:
            off_colour[subject] = -min(overlay.colour_difference / COLOUR_STEP, MAX_COLOUR_STEPS)
    for place in by_place(evidence.matches):
        for subject, excess in _colour_excess(evidence, place).items():
            colour[subject] = -min(excess / MAX_COLOUR_DIFFERENCE, 1)
    return dict(zip(PRIORS, (inliers, coverage, agreement, middle, off_colour, colour), strict=True))


def _colour_excess(evidence: Evidence, place: list[VerifiedMatch]) -> dict[int, float]:
    """Among subjects of the same shape, how much worse each one's colours fit than the best one's."""
    alike = [match for match in place if match.fit.inliers >= SAME_SHAPE * place[0].fit.inliers]
    if len({match.subject for match in alike}) == 1:
        return {}
    differences: dict[int, float] = {}
    for match in alike:
        difference = evidence.query.overlay(match.row, match.fit).colour_difference
        differences[match.subject] = min(difference, differences.get(match.subject, np.inf))
    best = min(differences.values())
    # A subject that shares only a detail must not gain on those that fit whole, in whatever colour.
    partial = {match.subject: np.inf for match in place}
    return partial | {subject: difference - best for subject, difference in differences.items()}
