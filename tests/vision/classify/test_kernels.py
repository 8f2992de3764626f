import numpy as np
import pytest

from recognition.vision.classify.fisher import _normalized
from recognition.vision.classify.vectors import unit
from recognition.vision.features.dense import _gather

VALUES = np.random.default_rng(0).normal(size=(5, 7, 6)).astype(np.float32)


def test_fisher_normalization_is_that_of_a_plain_version():
    vectors = VALUES.copy()
    vectors[1, 2] = 0
    plain = 0.6 * unit(unit(np.sign(vectors) * np.sqrt(np.abs(vectors))).ravel())
    assert _normalized(vectors, 0.6).ravel() == pytest.approx(plain, abs=1e-6)


def test_blocks_are_those_of_a_plain_version():
    plain = [[VALUES[y : y + 3, x : x + 3].ravel() for x in range(5)] for y in range(3)]
    assert np.array_equal(_gather(VALUES, 3), plain)
