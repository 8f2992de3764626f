import numpy as np
import pytest
from scipy.special import logsumexp, softmax
from scipy.stats import norm

from recognition.vision.classify.fisher import Mixture
from recognition.vision.classify.words import WordEncoder, llc_codes
from recognition.vision.features.dense import Patches

RNG = np.random.default_rng(0)
POINTS = RNG.normal(size=(60, 2)).astype(np.float32)
MIXTURE = Mixture(np.float32([0.3, 0.7]), np.float32([[0, 1], [0.5, 0]]), np.float32([[1, 2], [1.5, 1]]))


def log_joint(means, deviations):
    return np.log(MIXTURE.weights) + norm.logpdf(POINTS[:, None], means, deviations).sum(axis=2)


def test_moments_are_shared_by_posterior_within_each_cell():
    cells = np.arange(60) % 3
    shares = softmax(log_joint(MIXTURE.means, np.sqrt(MIXTURE.variances)), axis=1)[cells == 1]
    mass, first, second = MIXTURE.moments(POINTS, cells, 3)
    assert mass[1] == pytest.approx(shares.sum(axis=0), abs=1e-3)
    assert first[1] == pytest.approx(shares.T @ POINTS[cells == 1], abs=1e-3)
    assert second[1] == pytest.approx(shares.T @ POINTS[cells == 1] ** 2, abs=1e-3)


def test_a_fisher_vector_is_the_whitened_gradient_of_the_likelihood():
    means, deviations = MIXTURE.means.astype(float), np.sqrt(MIXTURE.variances.astype(float))
    step = np.array([[0, 0], [1e-6, 0]])
    likelihood = logsumexp(log_joint(means, deviations), axis=1).sum()
    by_mean = (logsumexp(log_joint(means + step, deviations), axis=1).sum() - likelihood) / 1e-6
    by_deviation = (logsumexp(log_joint(means, deviations + step), axis=1).sum() - likelihood) / 1e-6
    vector = MIXTURE.fisher_vectors(POINTS, np.zeros(60, np.int64), 1)[0, 1]
    assert vector[0] == pytest.approx(by_mean * deviations[1, 0] / np.sqrt(0.7), rel=1e-3)
    assert vector[2] == pytest.approx(by_deviation * deviations[1, 0] / np.sqrt(1.4), rel=1e-3)


def test_a_mixture_finds_two_clusters():
    points = np.concatenate([POINTS, POINTS, POINTS, POINTS + 10])
    mixture = Mixture.fit(points, 2, np.random.default_rng(0))
    assert sorted(mixture.weights) == pytest.approx([0.25, 0.75], abs=0.01)


def test_llc_rebuilds_a_point_from_its_nearest_words():
    words = np.float32([[0, 0], [1, 0], [0, 1], [1, 1], [2, 2], [50, 50]])
    near, codes = llc_codes(np.float32([[0.3, 0.6]]), words)
    assert sorted(near[0]) == [0, 1, 2, 3, 4]
    assert codes.sum() == pytest.approx(1)
    assert codes[0] @ words[near[0]] == pytest.approx([0.3, 0.6], abs=1e-3)


WORDS = np.float32([[0], [10]])
PATCHES = Patches(np.float32([[1], [2], [9]]), np.float32([[0.1, 0.1], [0.9, 0.1], [0.9, 0.9]]))


def test_counts_are_smoothed_and_of_unit_length():
    encoder = WordEncoder(WORDS, "counts", surf=True)
    counts = encoder.encode([PATCHES])
    assert counts.tolist() == [2, 1]
    assert encoder.normalize(counts) == pytest.approx(np.array([3, 2]) / np.sqrt(13))


def test_a_pyramid_counts_each_word_where_it_lies():
    cells = WordEncoder(WORDS, "pyramid", surf=True).encode([PATCHES]).reshape(21, 2)
    assert (cells[:5] * 4).tolist() == [[2, 1], [1, 0], [1, 0], [0, 0], [0, 1]]
    assert cells[20].tolist() == [0, 0.5]
