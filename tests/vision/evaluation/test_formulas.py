from itertools import permutations

import numpy as np
import pytest
from scipy.stats import binomtest

from recognition.reports import estimates
from recognition.vision.answer import Region
from recognition.vision.corpus import Box
from recognition.vision.evaluation import metrics
from recognition.vision.evaluation.metrics import match_boxes


@pytest.mark.parametrize(("right", "total"), [(0, 5), (1, 1), (81, 263), (50, 50)])
def test_intervals_are_wilsons(right, total):
    found = estimates.mean([n < right for n in range(total)], range(total))
    expected = binomtest(right, total).proportion_ci(method="wilson")
    assert (found.low, found.high) == pytest.approx(tuple(expected), abs=1e-6)


def test_a_shoot_counts_as_one_photo():
    shoots, photos = (
        estimates.mean([1] * 30, [0] * 10 + [1] * 10 + [2] * 10),
        estimates.mean([1] * 3, range(3)),
    )
    assert (shoots.low, shoots.n) == (pytest.approx(photos.low), 30)


@pytest.mark.parametrize(
    ("gained", "lost", "p_value"), [(0, 0, 1), (3, 3, 1), (6, 0, 2 / 64), (1, 4, 12 / 32)]
)
def test_mcnemar_is_the_exact_sign_test(gained, lost, p_value):
    assert estimates.mcnemar(gained, lost) == pytest.approx(p_value)


def test_average_precision_counts_a_missing_image_as_zero():
    hits = [False, True, True, False, True]
    whole = (1 / 2 + 2 / 3 + 3 / 5) / 3
    assert metrics.average_precision(hits, 3) == pytest.approx(whole)
    assert metrics.average_precision(hits, 6) == pytest.approx(whole / 2)


@pytest.mark.parametrize(("relevant", "images"), [(1, 1), (1, 5), (2, 6), (4, 4)])
def test_chance_is_the_mean_of_every_order(relevant, images):
    orders = permutations([n < relevant for n in range(images)])
    mean = np.mean([metrics.average_precision(order, relevant) for order in orders])
    assert metrics.chance_average_precision(relevant, images) == pytest.approx(mean)


def test_chance_knows_that_one_can_always_name_the_largest_class():
    assert metrics.chance_top_k(1, [1] * 9 + [2], {1: 90, 2: 5, 3: 5}) == 0.9
    assert metrics.chance_top_k(1, [2, 3], {1: 90, 2: 5, 3: 5}) == pytest.approx(1 / 3)


def test_a_box_is_found_once_by_its_own_class():
    boxes = [Box(1, 0, 0, 0.5, 0.5), Box(2, 0.5, 0.5, 1, 1)]
    corners = [(1, (0, 0, 100, 45)), (1, (0, 0, 100, 50)), (1, (100, 50, 200, 100)), (2, (160, 50, 200, 100))]
    regions = [Region(class_id, 0.9, box, []) for class_id, box in corners]
    matches = match_boxes(regions, boxes, (200, 100))
    assert [each.kind for each in matches] == ["hit", "false", "false", "false", "miss"]
    assert [matches[0].corners, matches[-1].corners] == [(0, 0, 0.5, 0.45), (0.5, 0.5, 1, 1)]
