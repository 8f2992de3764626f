"""Picks the best few of many scores."""

import numpy as np


def best_first(scores: np.ndarray, count: int) -> np.ndarray:
    """The indices of the `count` highest scores, in order, without sorting the rest."""
    chosen = np.arange(len(scores))
    if count < len(scores):
        chosen = np.sort(np.argpartition(-scores, count - 1)[:count])
    return chosen[np.argsort(-scores[chosen], kind="stable")]
