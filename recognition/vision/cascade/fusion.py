"""Weighs cues into confidences: a softmax over the leading subjects and "none of them"."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from recognition.vision.cascade.evidence import Cues
from recognition.vision.ranking import best_first

CONTENDERS = 20
THRESHOLD = 0.7
NONE_PRIOR = (4.8, 1.0)
# The mean and deviation of each kind of weight, over the training images of collections of places,
# household objects and covers. A collection's own held-out images move it from there.
PRIORS = {
    "votes": (1.6, 0.7),
    "image": (1.6, 0.7),
    "inliers": (3.2, 0.7),
    "colour": (7.0, 3.0),
    "cosine": (0.7, 0.7),
    "lead": (0.7, 0.7),
    "score": (1.0, 2.0),
    "gap": (0.5, 2.0),
}


def prior(names: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """The means and deviations of the weights of these cues, and last those of the logit of "none"."""
    kinds = [name.rpartition(".")[2] for name in names]
    means, deviations = np.array([*(PRIORS[kind] for kind in kinds), NONE_PRIOR]).T
    # Stages of one kind repeat much of what the others say.
    return means / [*(math.sqrt(kinds.count(kind)) for kind in kinds), 1], deviations


@dataclass(frozen=True)
class Weighing:
    """How to read the cues after one stage. The cascade ends there on a confidence of `sure` or more."""

    weights: dict[str, float]
    none: float
    sure: float

    def logits(self, cues: Cues) -> np.ndarray:
        """Each subject's log odds against "none"."""
        return np.sum([weight * cues[name] for name, weight in self.weights.items()], axis=0) - self.none


@dataclass(frozen=True)
class Cascade:
    """The stages kept, in order, each with its weighing. `kinds` is whether the classes are categories."""

    weighings: dict[str, Weighing]
    kinds: bool
    summary: dict[str, Any]


def confidences(logits: np.ndarray, rivals: np.ndarray) -> np.ndarray:
    """Each subject's probability, against "none" and the leading subjects in the mask `rivals`."""
    odds = np.exp(np.minimum(logits, 200))
    contenders = np.flatnonzero(rivals)[best_first(odds[rivals], CONTENDERS)]
    total = 1 + odds[contenders].sum()
    return np.where(rivals, odds / total, odds / (odds + total))
