"""Learns from trials how much each cue counts, which stages pay, and when the cascade may stop."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from recognition.vision.cascade.evidence import Cues
from recognition.vision.cascade.fusion import CONTENDERS, THRESHOLD, Weighing, prior
from recognition.vision.cascade.trials import Trial

UNKNOWN_SHARE = 0.25
# An imitation shares its very pixels with the stored image, so it says less than a second photo.
IMITATION_WEIGHT = 0.5
MIN_GAIN, MIN_TOTAL_GAIN = 0.015, 3.0
GATES = (0.95, 0.98, 0.995, 0.9995)
NEVER = 2.0
MAX_GATE_LOSS = 0.004
NONE = CONTENDERS


@dataclass(frozen=True, eq=False)
class Table:
    """A row a trial. Each stage's cues are (trials, candidates), and `filled` marks the real candidates."""

    cues: dict[str, Cues]
    filled: np.ndarray
    truths: np.ndarray
    known: np.ndarray
    counts: np.ndarray

    @classmethod
    def of(cls, trials: Sequence[Trial], cue_names: dict[str, list[str]]) -> "Table":
        sizes = np.array([trial.candidates for trial in trials], int)
        filled = np.arange(sizes.max(initial=CONTENDERS)) < sizes[:, None]
        cues = {stage: {name: np.zeros(filled.shape) for name in names} for stage, names in cue_names.items()}
        for n, trial in enumerate(trials):
            for stage, of_stage in cues.items():
                for name, cue in of_stage.items():
                    cue[n, : sizes[n]] = trial.cues[stage][name]
        known = np.array([trial.known for trial in trials], bool)
        counts = np.array([IMITATION_WEIGHT if trial.imitated else 1 for trial in trials], float)
        counts[~known] *= UNKNOWN_SHARE / (1 - UNKNOWN_SHARE)
        return cls(cues, filled, np.array([trial.truth for trial in trials], int), known, counts)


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
    def of(cls, table: Table, stages: Sequence[str]) -> "Regression":
        merged = {name: cue for stage in stages for name, cue in table.cues[stage].items()}
        names, values = list(merged), np.stack(list(merged.values()), axis=2)
        usual = np.where(table.filled, values @ prior(names)[0][:-1], -np.inf)
        leaders = np.argsort(-usual, kind="stable")[:, :CONTENDERS]
        # A right answer that these cues lose must count against them, not as a right refusal.
        answerable = table.truths >= 0
        lost = answerable & (leaders != table.truths[:, None]).all(axis=1)
        leaders[lost, -1] = table.truths[lost]
        truths = np.where(answerable, (leaders == table.truths[:, None]).argmax(axis=1), NONE)
        chosen = np.arange(len(leaders))[:, None], leaders
        return cls(
            tuple(stages), names, values[chosen], table.filled[chosen], truths, table.known, table.counts
        )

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
        self._table = Table.of(trials, cue_names)
        self._regressions: dict[frozenset[str], Regression] = {}

    def regression(self, stages: Sequence[str]) -> Regression:
        if (key := frozenset(stages)) not in self._regressions:
            ordered = [stage for stage in self._table.cues if stage in key]
            self._regressions[key] = Regression.of(self._table, ordered)
        return self._regressions[key]

    def paying(self, required: Sequence[str]) -> tuple[str, ...]:
        """Adds to `required` whichever stage best explains the trials, for as long as one clearly helps."""
        kept = self.regression(required)
        needed = max(MIN_TOTAL_GAIN, MIN_GAIN * kept.counts.sum())
        while others := [stage for stage in self._table.cues if stage not in kept.stages]:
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
