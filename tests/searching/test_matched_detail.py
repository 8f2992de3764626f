import cv2
import numpy as np
import pytest

from recognition.searching.matched_detail import outline


def points(count):
    return np.random.default_rng(0).uniform(0.3, 0.6, (count, 2))


@pytest.mark.parametrize("count", [6, 40])
def test_a_closeup_is_outlined_where_it_was_taken(count):
    found = outline(points(count), points(count) / 4 + (0.5, 0.25))
    assert np.allclose(found, [[0.5, 0.25], [0.75, 0.25], [0.75, 0.5], [0.5, 0.5]], atol=1e-3)


def test_only_the_searched_area_counts_and_the_edges_cut_it_off():
    found = outline(points(40), np.add(points(40), (0.3, 0)), area=(0.2, 0.2, 0.9, 0.7))
    assert np.allclose(found, [[0.5, 0.2], [1, 0.2], [1, 0.7], [0.5, 0.7]], atol=1e-3)


def test_a_photo_that_shows_the_horizon_still_gives_the_picture_on_the_ground():
    on_the_ground = np.float32([[0.45, 0.5], [0.55, 0.5], [0.9, 0.9], [0.1, 0.9]])
    to_photo = cv2.getPerspectiveTransform(np.float32([[0, 0], [1, 0], [1, 1], [0, 1]]), on_the_ground)
    found = outline(cv2.perspectiveTransform(points(40)[None], to_photo)[0], points(40))
    assert cv2.contourArea(np.float32(found)) == pytest.approx(1, abs=0.01)


def test_points_on_a_line_give_no_outline():
    line = np.linspace((0, 0), (1, 1), 20)
    assert outline(line, line) == []
