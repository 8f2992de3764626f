"""Turns the boxes that patches predict into one box a thing."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from recognition.vision.localize.boxes import areas, overlaps
from recognition.vision.localize.patches.head import Predictions, sides_and_centreness

MIN_CENTRENESS = 0.1
MIN_SUPPORT = 0.12
MAX_PROPOSALS = 60
# Overlaps: from which boxes are averaged, over which a vote grows to its full weight, and of a double.
ALIKE, AGREEING, DOUBLE = 0.6, (0.5, 0.8), 0.65
# A whole comes before its parts.
SIZE_PREFERENCE = 0.15
# From this share of the picture, the coarse grid has as much say as it ever has.
LARGE, COARSE_SAY = 0.25, 0.7


class Proposals(NamedTuple):
    """`supports` is about 1 if every patch in a box predicts that box, and 0 if none does."""

    boxes: np.ndarray
    supports: np.ndarray


def propose(grids: Sequence[Predictions]) -> Proposals:
    """From one grid over a picture, or from a coarse and a fine one. Each patch votes for one thing only."""
    voters = [np.flatnonzero(grid.centreness > MIN_CENTRENESS) for grid in grids]
    strengths = np.concatenate([g.centreness.ravel()[rows] for g, rows in zip(grids, voters, strict=True)])
    votes = np.concatenate([g.boxes.reshape(-1, 4)[rows] for g, rows in zip(grids, voters, strict=True)])
    weights = (overlaps(votes, votes) > ALIKE) * strengths**2
    boxes = weights @ votes / (weights.sum(axis=1, keepdims=True) + 1e-12)
    coarse_say = COARSE_SAY * np.minimum(areas(boxes) / LARGE, 1)[:, None]
    says = [1] if len(grids) == 1 else [coarse_say, 1 - coarse_say]
    central, shares = [], []
    for grid, rows, say in zip(grids, voters, says, strict=True):
        ideal = sides_and_centreness(boxes, *grid.centreness.shape)[1]
        central.append(ideal[:, rows])
        shares.append(say * central[-1] / (np.square(ideal).sum(axis=1, keepdims=True) + 1e-6))
    overlap, centrality = overlaps(boxes, votes), np.hstack(central)
    agreement = np.interp(overlap, AGREEING, (0, 1)) * np.hstack(shares)
    free, preference = np.ones(len(boxes), bool), areas(boxes) ** SIZE_PREFERENCE
    chosen: dict[int, float] = {}
    while len(chosen) < MAX_PROPOSALS:
        supports = agreement @ strengths * free
        if not (strong := supports >= MIN_SUPPORT).any():
            break
        best = int((supports * strong * preference).argmax())
        chosen[best] = supports[best]
        strengths = strengths * (overlap[best] <= ALIKE) * (1 - np.sqrt(centrality[best]) / 2)
        free &= overlaps(boxes[[best]], boxes)[0] < DOUBLE
    return Proposals(boxes[list(chosen)], np.array(list(chosen.values())))
