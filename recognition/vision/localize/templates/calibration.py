"""Turns the detector's scores into probabilities, and picks the probability from which a box is shown."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from recognition.vision.classify.ridge import Linear
from recognition.vision.localize.boxes import overlaps
from recognition.vision.localize.templates.detector import distinct, probability
from recognition.vision.localize.templates.scanning import Windows

THRESHOLDS = np.linspace(0.2, 0.9, 29)
MIN_F_SCORE = 0.3
SCALES = np.array([10, 0.5])
"""Brings both kinds of evidence to a like range, for the sake of the penalty on their weights."""


class DetectionTrial(NamedTuple):
    """What was found in a held-out picture, and what is there."""

    windows: Windows
    evidence: np.ndarray
    boxes: np.ndarray
    labels: np.ndarray

    def outcomes(self) -> tuple[np.ndarray, np.ndarray]:
        """The evidence of the windows that would be shown, and whether each is right."""
        rows = distinct(self.windows, self.evidence @ SCALES)
        shown = self.windows.take(rows)
        hits = (overlaps(shown.boxes.clip(0, 1), self.boxes) >= 0.5) & (shown.labels[:, None] == self.labels)
        return self.evidence[rows], (hits & (hits.cumsum(axis=0) == 1)).any(axis=1)


def calibrate(trials: Iterable[DetectionTrial]) -> tuple[Linear, float] | None:
    """The log odds of a window, and the threshold. None if no threshold makes the boxes worth showing."""
    from sklearn.linear_model import LogisticRegression

    trials = list(trials)
    evidence, right = map(np.concatenate, zip(*(trial.outcomes() for trial in trials), strict=True))
    if right.all() or not right.any():
        return None
    fit = LogisticRegression().fit(evidence * SCALES, right)
    log_odds = Linear(fit.coef_ * SCALES, fit.intercept_)
    shown = probability(log_odds, evidence) >= THRESHOLDS[:, None]
    f_scores = 2 * (shown & right).sum(axis=1) / (shown.sum(axis=1) + sum(len(t.boxes) for t in trials))
    if f_scores.max() < MIN_F_SCORE:
        return None
    # Many thresholds do about as well. Queries show things less plainly than training pictures, so lean low.
    return log_odds, float(np.quantile(THRESHOLDS[f_scores >= f_scores.max() - 0.01], 0.25))
