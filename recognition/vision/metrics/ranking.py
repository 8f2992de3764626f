"""Scores of a ranked list, and what blind guessing would score."""

from collections.abc import Mapping, Sequence

import numpy as np

DEPTH = 200
"""How far down the list of images a query is followed."""
SHORTLIST = 6


def average_precision(hits: Sequence[bool], relevant: int) -> float:
    """A relevant image that is not in the list counts as 0."""
    ranks = np.flatnonzero(hits) + 1
    return float((np.arange(1, len(ranks) + 1) / ranks).sum() / relevant)


def chance_precision(relevant: int, images: int) -> float:
    """The expected average precision of a shuffled list."""
    ranks = np.arange(1, min(DEPTH, images) + 1)
    above = (ranks - 1) * (relevant - 1) / max(images - 1, 1)
    return float(((1 + above) / ranks).sum() / images)


def chance_within(top: int, truths: Sequence[int], sizes: Mapping[int, int]) -> float:
    """The better of naming `top` classes at random, and of always naming the largest ones."""
    largest = set(sorted(sizes, key=lambda class_id: -sizes[class_id])[:top])
    return max(min(top / len(sizes), 1.0), sum(truth in largest for truth in truths) / len(truths))
