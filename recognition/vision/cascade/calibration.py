"""Learns from trials how much each cue counts, which stages pay, and when the cascade may stop."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from recognition.vision.cascade.fusion import CONTENDERS, THRESHOLD, Weighing, prior
from recognition.vision.cascade.trials import Trial
from recognition.vision.ranking import best_first

UNKNOWN_SHARE = 0.25
# An imitation shares its very pixels with the stored image, so it says less than a second photo.
IMITATION_WEIGHT = 0.5
MIN_GAIN, MIN_TOTAL_GAIN = 0.015, 3.0
GATES = (0.95, 0.98, 0.995, 0.9995)
NEVER = 2.0
MAX_GATE_LOSS = 0.004
NONE = CONTENDERS


@dataclass(frozen=True, eq=False)
class Regression:
    """A conditional logit over the trials, with the cues of `stages`. Column `NONE` is "none of them"."""

    stages: tuple[str, ...]
    names: list[str]
    cues: np.ndarray
    filled: np.ndarray
    truths: np.ndarray
    known: np.ndarray
    counts: np.ndarray

    @classmethod
    def of(cls, trials: Sequence[Trial], stages: Sequence[str], names: list[str]) -> "Regression":
        cues = np.zeros((len(trials), CONTENDERS, len(names)))
        filled = np.zeros((len(trials), CONTENDERS), bool)
        truths = np.full(len(trials), NONE)
        means = prior(names)[0][:-1]
        for n, trial in enumerate(trials):
            merged = {name: cue for stage in stages for name, cue in trial.cues[stage].items()}
            values = np.column_stack([merged[name] for name in names])
            leaders = best_first(values @ means, CONTENDERS).tolist()
            # A right answer that these cues lose must count against them, not as a right refusal.
            if trial.truth >= 0 and trial.truth not in leaders:
                leaders[-1] = trial.truth
            cues[n, : len(leaders)], filled[n, : len(leaders)] = values[leaders], True
            truths[n] = leaders.index(trial.truth) if trial.truth >= 0 else NONE
        known = np.array([trial.known for trial in trials], bool)
        counts = np.array([IMITATION_WEIGHT if trial.imitated else 1 for trial in trials], float)
        counts[~known] *= UNKNOWN_SHARE / (1 - UNKNOWN_SHARE)
        return cls(tuple(stages), names, cues, filled, truths, known, counts)

    def log_probabilities(self, weights: np.ndarray) -> np.ndarray:
        logits = np.where(self.filled, self.cues @ weights[:-1] - weights[-1], -1e4)
        return log_softmax(np.pad(logits, ((0, 0), (0, 1))), axis=1)

    def surprise(self, weights: np.ndarray) -> tuple[float, np.ndarray]:
        """The negative log likelihood of the right answers, and its gradient."""
        logs, right = self.log_probabilities(weights), (np.arange(len(self.truths)), self.truths)
        errors = np.exp(logs)
        errors[right] -= 1
        errors *= self.counts[:, None]
        gradient = np.append(np.tensordot(errors[:, :NONE], self.cues, 2), errors[:, NONE].sum())
        return -float(self.counts @ logs[right]), gradient

    @cached_property
    def weights(self) -> np.ndarray:
        """The likeliest given the prior. None is negative: evidence for a subject never counts against it."""
        means, deviations = prior(self.names)

        def objective(weights: np.ndarray) -> tuple[float, np.ndarray]:
            surprise, gradient = self.surprise(weights)
            apart = (weights - means) / deviations
            return surprise + apart @ apart / 2, gradient + apart / deviations

        # With no picture of an unknown thing to go by, trials could only ever lower the bar.
        lowest_bar = means[-1] if self.known.all() else None
        bounds = [(0, None)] * len(self.names) + [(lowest_bar, None)]
        return np.asarray(minimize(objective, means, jac=True, method="L-BFGS-B", bounds=bounds).x)

    @cached_property
    def loss(self) -> float:
        return self.surprise(self.weights)[0]

    @cached_property
    def verdicts(self) -> tuple[np.ndarray, np.ndarray]:
        """For each trial, the confidence in the leading subject and whether that is the right one."""
        probabilities = np.exp(self.log_probabilities(self.weights))[:, :NONE]
        return probabilities.max(axis=1), probabilities.argmax(axis=1) == self.truths

    @property
    def top1(self) -> float | None:
        return float(self.verdicts[1][self.known].mean()) if self.known.any() else None


class Calibration:
    """`cue_names` has each stage's cues, in the cascade's order."""

    def __init__(self, trials: Sequence[Trial], cue_names: dict[str, list[str]]) -> None:
        self._trials, self._cue_names = trials, cue_names
        self._regressions: dict[frozenset[str], Regression] = {}

    def regression(self, stages: Sequence[str]) -> Regression:
        if (key := frozenset(stages)) not in self._regressions:
            ordered = [stage for stage in self._cue_names if stage in key]
            names = list(dict.fromkeys(name for stage in ordered for name in self._cue_names[stage]))
            self._regressions[key] = Regression.of(self._trials, ordered, names)
        return self._regressions[key]

    def paying(self, required: Sequence[str]) -> tuple[str, ...]:
        """Adds to `required` whichever stage best explains the trials, for as long as one clearly helps."""
        kept = self.regression(required)
        needed = max(MIN_TOTAL_GAIN, MIN_GAIN * kept.counts.sum())
        while others := [stage for stage in self._cue_names if stage not in kept.stages]:
            best = min(
                (self.regression([*kept.stages, stage]) for stage in others), key=lambda each: each.loss
            )
            if kept.loss - best.loss < needed:
                break
            kept = best
        return kept.stages

    def weighings(self, stages: Sequence[str]) -> list[Weighing]:
        steps = [self.regression(stages[: depth + 1]) for depth in range(len(stages))]
        return [
            Weighing(
                dict(zip(step.names, step.weights[:-1].tolist(), strict=True)),
                float(step.weights[-1]),
                _gate(step, steps[-1]),
            )
            for step in steps
        ]


def _gate(step: Regression, last: Regression) -> float:
    """The lowest confidence at which stopping after `step` loses next to nothing against going on."""
    (confidence, right), (last_confidence, last_right) = step.verdicts, last.verdicts
    spoiled = ~right & (last_right | (last_confidence < THRESHOLD))
    allowed = MAX_GATE_LOSS * step.counts.sum()
    return next((gate for gate in GATES if step.counts @ (spoiled & (confidence >= gate)) <= allowed), NEVER)
