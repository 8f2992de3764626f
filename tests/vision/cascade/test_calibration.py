import math
from dataclasses import dataclass

import numpy as np
import pytest
from scipy.optimize import approx_fprime

from recognition.vision.cascade.calibration import OPEN_SET_CLASSES, Calibration
from recognition.vision.cascade.fusion import NEVER, THRESHOLD, confidences
from recognition.vision.cascade.priors import NONE_PRIOR
from recognition.vision.cascade.trials import NOT_AMONG_THEM, Trial
from recognition.vision.stages.base import Prior


@dataclass(frozen=True)
class OneCue:
    """As much of a stage as calibration reads."""

    name: str

    @property
    def priors(self):
        return {f"{self.name}.score": Prior(1.0, 2.0)}


def stages(*names):
    return tuple(map(OneCue, names))


def trials_where(strengths, count=400, seed=0):
    """Ten subjects a trial. Each stage's one cue is noise, plus its strength for the right subject."""
    rng = np.random.default_rng(seed)
    trials = []
    for n in range(2 * count):
        known = n % 2 == 0
        cues = {
            stage: {f"{stage}.score": rng.normal(size=10) + strength * known * (np.arange(10) == 0)}
            for stage, strength in strengths.items()
        }
        class_id = n // 2 % OPEN_SET_CLASSES
        trials.append(Trial(cues, 0 if known else NOT_AMONG_THEM, class_id, stored=5 * known))
    return trials


def calibration_of(trials):
    return Calibration(trials, stages(*trials[0].cues), "large")


def test_confidences_are_a_softmax_with_none():
    logits = np.log([6.0, 3, 5])
    assert confidences(logits, np.array([True, True, False])) == pytest.approx([6 / 10, 3 / 10, 5 / 15])


def test_the_fit_recovers_the_true_log_likelihood_ratio():
    # For N(3, 1) against N(0, 1) the ratio is 3x − 4.5. One subject of ten is right in three trials of four.
    weights = calibration_of(trials_where({"a": 3}, count=1500)).regression(stages("a")).weights
    assert weights == pytest.approx([3, 4.5 + math.log(10 / 3)], rel=0.1)


def test_the_gradient_is_that_of_the_loss():
    regression = calibration_of(trials_where({"a": 2, "b": 1}, count=20)).regression(stages("a", "b"))
    at = np.array([1.0, 0.5, 2.0])
    numeric = approx_fprime(at, lambda weights: regression.negative_log_likelihood(weights)[0])
    assert regression.negative_log_likelihood(at)[1] == pytest.approx(numeric, abs=1e-4)


def test_only_stages_that_help_are_kept_and_they_keep_their_order():
    calibration = calibration_of(trials_where({"head": 1, "weak": 2, "noise": 0, "strong": 3}))
    assert calibration.forward_selection(stages("head")) == stages("head", "weak", "strong")


def test_a_misleading_cue_gets_no_negative_weight():
    assert calibration_of(trials_where({"a": 3, "b": -2})).regression(stages("a", "b")).weights[1] == 0


def test_a_stage_that_is_sometimes_surely_wrong_may_not_end_the_cascade():
    honest = trials_where({"a": 5, "b": 12})
    assert calibration_of(honest).gate(stages("a"), stages("a", "b")) == 0.95
    for trial in honest[:10:2]:
        trial.cues["a"]["a.score"][1] = 12
    assert calibration_of(honest).gate(stages("a"), stages("a", "b")) in (0.9995, NEVER)


def test_without_unknown_things_the_bar_is_never_lowered():
    known = [trial for trial in trials_where({"a": 3}) if trial.known]
    assert calibration_of(known).regression(stages("a")).fusion_weights.none == pytest.approx(NONE_PRIOR.mean)


def named_shares(trials):
    """Of the known things, and of the unknown ones."""
    regression = calibration_of(trials).regression(stages("a"))
    named = regression.verdicts[0] >= THRESHOLD
    return named[regression.known].mean(), named[~regression.known].mean(), regression


def test_the_bar_rises_until_few_unknown_things_are_named():
    trials = trials_where({"a": 6})
    for lookalike in trials[1::4]:
        lookalike.cues["a"]["a.score"][0] += 6
    assert 0.07 < named_shares(trials)[1] <= 0.1 - math.sqrt(0.1 * 0.9 / 400) + 1 / 400


def test_without_lookalikes_the_bar_rises_for_as_long_as_that_costs_little():
    known, unknown, regression = named_shares(trials_where({"a": 7}))
    assert regression.guarded_weights[-1] - regression.weights[-1] == pytest.approx(math.log(4), abs=0.05)
    assert known > 0.96 and unknown == 0


def test_a_handful_of_trials_leaves_the_priors_as_they_are():
    weak = calibration_of(trials_where({"a": 1}, count=20)).regression(stages("a"))
    assert weak.guarded_weights.tolist() == [1, NONE_PRIOR.mean]
