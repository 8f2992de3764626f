"""Learns from trials how much each cue counts, which stages help, and when the cascade may stop."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from recognition.vision.cascade.fusion import CONTENDERS, NEVER, THRESHOLD, FusionWeights
from recognition.vision.cascade.priors import Priors, Situation, priors_of
from recognition.vision.cascade.trials import FEW_QUERIES, Trial
from recognition.vision.stages.base import Cues, Stage

UNKNOWN_SHARE = 0.25
# A few classes, such as "healthy" and "rusty", are usually all there are. Unknown things count less there.
OPEN_SET_CLASSES = 8
FLOOR_QUANTILE, FLOOR_SLACK = 0.02, 0.3
MIN_FOR_FLOOR = 10
# An augmented copy shares its very pixels with the stored image, so it says less than a second photo.
AUGMENTED_WEIGHT = 0.5
MIN_GAIN, MIN_TOTAL_GAIN = 0.015, 3.0
GATES = (0.95, 0.98, 0.995, 0.9995)
MAX_FALSE_MATCHES = 0.1
SPARED_MATCHES, MAX_EXTRA_FACTOR = 0.03, 4
MAX_GATE_LOSS = 0.004
NONE = CONTENDERS


@dataclass(frozen=True, eq=False)
class CueTable:
    """A row a trial. Each stage's cues are (trials, candidates), and `filled` marks the real candidates."""

    cues: dict[str, Cues]
    filled: np.ndarray
    truths: np.ndarray
    known: np.ndarray
    counts: np.ndarray
    is_open_set: bool

    @classmethod
    def of(cls, trials: Sequence[Trial], stages: Sequence[Stage]) -> CueTable:
        sizes = np.array([trial.candidates for trial in trials], int)
        filled = np.arange(sizes.max(initial=CONTENDERS)) < sizes[:, None]
        cues = {stage.name: {name: np.zeros(filled.shape) for name in stage.priors} for stage in stages}
        for n, trial in enumerate(trials):
            for stage, of_stage in cues.items():
                for name, cue in of_stage.items():
                    cue[n, : sizes[n]] = trial.cues[stage][name]
        known = np.array([trial.known for trial in trials], bool)
        counts = np.array([AUGMENTED_WEIGHT if trial.augmented else 1 for trial in trials], float)
        openness = min(1, sizes.max(initial=0) / OPEN_SET_CLASSES) ** 2
        counts[~known] *= openness * UNKNOWN_SHARE / (1 - UNKNOWN_SHARE)
        return cls(
            cues, filled, np.array([trial.truth for trial in trials], int), known, counts, openness == 1
        )


@dataclass(frozen=True, eq=False)
class Regression:
    """A conditional logit over the trials, with the cues of `priors`. Column `NONE` is "none of them"."""

    priors: Priors
    cues: np.ndarray
    filled: np.ndarray
    truths: np.ndarray
    known: np.ndarray
    counts: np.ndarray
    is_open_set: bool

    @classmethod
    def of(cls, table: CueTable, stages: Sequence[Stage], priors: Priors) -> Regression:
        merged = {name: cue for stage in stages for name, cue in table.cues[stage.name].items()}
        values = np.stack([merged[name] for name in priors.names], axis=2)
        usual = np.where(table.filled, values @ priors.means[:-1], -np.inf)
        leaders = np.argsort(-usual, kind="stable")[:, :CONTENDERS]
        # A right answer that these cues lose must count against them, not as a right refusal.
        answerable = table.truths >= 0
        lost = answerable & (leaders != table.truths[:, None]).all(axis=1)
        leaders[lost, -1] = table.truths[lost]
        truths = np.where(answerable, (leaders == table.truths[:, None]).argmax(axis=1), NONE)
        chosen = np.arange(len(leaders))[:, None], leaders
        return cls(
            priors, values[chosen], table.filled[chosen], truths, table.known, table.counts, table.is_open_set
        )

    def log_probabilities(self, weights: np.ndarray) -> np.ndarray:
        logits = np.where(self.filled, self.cues @ weights[:-1] - weights[-1], -1e4)
        return log_softmax(np.pad(logits, ((0, 0), (0, 1))), axis=1)

    def negative_log_likelihood(self, weights: np.ndarray) -> tuple[float, np.ndarray]:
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
        names, means, deviations = self.priors
        # The priors keep false matches few. Trials too few to check that must not undo it.
        if self.is_open_set and not self._can_guard:
            return means

        def objective(weights: np.ndarray) -> tuple[float, np.ndarray]:
            negative_log_likelihood, gradient = self.negative_log_likelihood(weights)
            apart = (weights - means) / deviations
            return negative_log_likelihood + apart @ apart / 2, gradient + apart / deviations

        # With no picture of an unknown thing to go by, trials could only ever lower the bar.
        lowest_bar = means[-1] if self.known.all() else None
        bounds = [(0, None)] * len(names) + [(lowest_bar, None)]
        return np.asarray(minimize(objective, means, jac=True, method="L-BFGS-B", bounds=bounds).x)

    @cached_property
    def guarded_weights(self) -> np.ndarray:
        """The fewer unknown things the trials name, the less they show of look-alikes that are yet to come.

        So the logit of "none" also rises for as long as that costs few of the right matches.
        """
        weights = self.guarded(self.weights, allowed_false_matches(self.known))
        headroom, leaders = self._headroom(weights)
        right = headroom[(leaders == self.truths) & (headroom >= 1)]
        if not self._can_guard or not len(right):
            return weights
        unseen = max(0, 1 - np.mean(headroom[~self.known] >= 1) / MAX_FALSE_MATCHES)
        extra = np.quantile(right, SPARED_MATCHES * unseen, method="lower") if unseen else 1
        return _raised(weights, min(extra, MAX_EXTRA_FACTOR**unseen))

    def guarded(self, weights: np.ndarray, allowed: float) -> np.ndarray:
        """With the bar raised, if need be, until that share of the unknown things would be named."""
        if not self._can_guard:
            return weights
        return _raised(weights, np.quantile(self._headroom(weights)[0][~self.known], 1 - allowed))

    @property
    def _can_guard(self) -> bool:
        return self.is_open_set and len(self.truths[~self.known]) >= FEW_QUERIES

    def _headroom(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How many times likelier "none" could be with the leader still at the threshold, and the leader."""
        logs = self.log_probabilities(weights)
        classes = np.exp(logs[:, :NONE])
        headroom = (classes.max(axis=1) / THRESHOLD - classes.sum(axis=1)) / np.exp(logs[:, NONE].clip(-200))
        return headroom, classes.argmax(axis=1)

    @cached_property
    def fusion_weights(self) -> FusionWeights:
        """A few classes are poor stand-ins for unknown things. There, likeness must be of the usual order."""
        right = np.flatnonzero(self.truths != NONE)
        floors = {
            name: float(np.quantile(self.cues[right, self.truths[right], n], FLOOR_QUANTILE)) - FLOOR_SLACK
            for n, name in enumerate(self.priors.names)
            if name.endswith(".cosine") and not self.is_open_set and len(right) >= MIN_FOR_FLOOR
        }
        return replace(FusionWeights.of(self.priors, self.guarded_weights), floors=floors)

    @cached_property
    def loss(self) -> float:
        return self.negative_log_likelihood(self.weights)[0]

    @cached_property
    def verdicts(self) -> tuple[np.ndarray, np.ndarray]:
        """For each trial, the confidence in the leading subject and whether that is the right one."""
        probabilities = np.exp(self.log_probabilities(self.guarded_weights))[:, :NONE]
        return probabilities.max(axis=1), probabilities.argmax(axis=1) == self.truths

    @property
    def top1(self) -> float | None:
        return float(self.verdicts[1][self.known].mean()) if self.known.any() else None


def allowed_false_matches(known: np.ndarray) -> float:
    """The share of these trials' unknown things that may be named: a standard error under the aim."""
    count = max(len(known[~known]), FEW_QUERIES)
    return MAX_FALSE_MATCHES - math.sqrt(MAX_FALSE_MATCHES * (1 - MAX_FALSE_MATCHES) / count)


def _raised(weights: np.ndarray, factor: float) -> np.ndarray:
    """With "none" so many times likelier, and never less likely."""
    return np.append(weights[:-1], weights[-1] + np.log(max(factor, 1)))


class Calibration:
    """`stages` are in the cascade's order."""

    def __init__(self, trials: Sequence[Trial], stages: Sequence[Stage], situation: Situation) -> None:
        self._table, self._stages, self._situation = CueTable.of(trials, stages), stages, situation
        self._regressions: dict[tuple[Stage, ...], Regression] = {}

    def regression(self, stages: Sequence[Stage]) -> Regression:
        if (key := self._in_order(stages)) not in self._regressions:
            self._regressions[key] = Regression.of(self._table, key, priors_of(key, self._situation))
        return self._regressions[key]

    def forward_selection(self, required: Sequence[Stage]) -> tuple[Stage, ...]:
        """Adds to `required` whichever stage best explains the trials, for as long as one clearly helps."""
        kept = list(required)
        needed = max(MIN_TOTAL_GAIN, MIN_GAIN * self._table.counts.sum())
        while others := [stage for stage in self._stages if stage not in kept]:
            best = min(others, key=lambda stage: self.regression([*kept, stage]).loss)
            if self.regression(kept).loss - self.regression([*kept, best]).loss < needed:
                break
            kept.append(best)
        return self._in_order(kept)

    def gate(self, first: Sequence[Stage], every: Sequence[Stage]) -> float:
        """The lowest confidence at which stopping after the `first` stages loses next to nothing."""
        (confidence, right), (last_confidence, last_right) = (
            self.regression(s).verdicts for s in (first, every)
        )
        spoiled, counts = ~right & (last_right | (last_confidence < THRESHOLD)), self._table.counts
        allowed = MAX_GATE_LOSS * counts.sum()
        return next((gate for gate in GATES if counts @ (spoiled & (confidence >= gate)) <= allowed), NEVER)

    def _in_order(self, stages: Sequence[Stage]) -> tuple[Stage, ...]:
        return tuple(stage for stage in self._stages if stage in stages)
