"""Figures from a sample, with their 95% intervals."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy

Z = 1.959964


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float
    n: int


def wilson(value: float, effective_n: float, n: int) -> Estimate:
    """Wilson's interval for `n` samples. SciPy's takes no fractional `effective_n`."""
    pull = Z * Z / effective_n
    centre = (value + pull / 2) / (1 + pull)
    reach = math.sqrt(max(value * (1 - value), 0) * pull + pull * pull / 4) / (1 + pull)
    return Estimate(value, min(value, max(centre - reach, 0)), max(value, min(centre + reach, 1)), n)


def effective_sample_size(groups: Sequence[int], weights: Sequence[float] | None = None) -> float:
    """Kish's effective sample size, if the images of one group were to succeed or fail together."""
    shares = np.bincount(np.unique(groups, return_inverse=True)[1], weights).astype(float)
    return float(shares.sum() ** 2 / np.square(shares).sum())


def mean(values: Sequence[float], groups: Sequence[int]) -> Estimate | None:
    """Of values from 0 to 1. Those in between vary less than yes and no do, so their interval errs wide."""
    return wilson(float(np.mean(values)), effective_sample_size(groups), len(values)) if len(values) else None


def f_score(hits: Sequence[bool], groups: Sequence[int]) -> Estimate | None:
    """`hits` has True for each true positive, and False for each false positive and false negative."""
    overlap = mean(hits, groups)
    if overlap is None:
        return None
    value, low, high = (2 * share / (1 + share) for share in (overlap.value, overlap.low, overlap.high))
    return Estimate(value, low, high, overlap.n)


def mcnemar(gained: int, lost: int) -> float:
    """The exact two-sided p-value that a change is as likely to gain a query as to lose one."""
    return float(scipy.stats.binomtest(gained, gained + lost).pvalue) if gained or lost else 1.0
