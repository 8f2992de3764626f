import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recognition.vision.retrieval.verification import MAX_SQUASH, _outline, project, verify

EXTENT = np.array([1, 0.75], np.float32)
CORNERS = np.array([[0, 0], [1, 0], [1, 0.75], [0, 0.75]])


def random_frames(rng, count):
    return rng.uniform((0, 0, 0.005, 0), (1, 0.75, 0.05, 2 * np.pi), (count, 4)).astype(np.float32)


def view(turn, zoom, tilt):
    cos, sin = zoom * np.cos(turn), zoom * np.sin(turn)
    centred = np.array([[1, 0, -0.5], [0, 1, -0.375], [0, 0, 1]])
    return (
        np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])
        @ [[cos, -sin, 0], [sin, cos, 0], [tilt, 0, 1]]
        @ centred
    )


def planted(rng, transform, turn, zoom, right, wrong):
    stored, query = random_frames(rng, right + wrong), random_frames(rng, right + wrong)
    query[:right, :2] = project(transform, stored[:right, :2]) + rng.normal(0, 0.0005, (right, 2))
    query[:right, 2:] = stored[:right, 2:] * (zoom, 1) + (0, turn)
    order = rng.permutation(len(stored))
    return stored[order], query[order]


@settings(max_examples=30)
@given(st.floats(0, 6.28), st.floats(0.35, 0.6), st.floats(-0.3, 0.3), st.integers(0, 1000))
def test_a_planted_view_is_found_among_four_times_as_many_wrong_pairs(turn, zoom, tilt, seed):
    transform = view(turn, zoom, tilt)
    fit = verify(*planted(np.random.default_rng(seed), transform, turn, zoom, 60, 240), EXTENT)
    assert 50 <= fit.inliers <= 62
    np.testing.assert_allclose(fit.outline, project(transform, CORNERS), atol=0.01)


@pytest.mark.parametrize("seed", range(10))
def test_chance_pairs_do_not_convince(seed):
    rng = np.random.default_rng(seed)
    fit = verify(random_frames(rng, 1500), random_frames(rng, 1500), EXTENT)
    assert fit is None or not fit.convincing


def test_many_points_on_one_spot_count_once():
    stored = random_frames(np.random.default_rng(0), 3).repeat(30, axis=0)
    assert verify(stored, stored, EXTENT) is None


@given(st.floats(0, 6.28), st.floats(0, 6.28), st.sampled_from([1, 3, 4.9, 5.1, 20, -1]))
def test_an_outline_is_refused_when_mirrored_or_squashed_along_any_direction(before, after, squash):
    transform = view(after, 0.5, 0) @ np.diag([1, 1 / squash, 1]) @ view(before, 1, 0)
    outline = _outline(transform, EXTENT)
    if 0 < squash < MAX_SQUASH:
        np.testing.assert_allclose(outline, project(transform, CORNERS), atol=1e-5)
    else:
        assert outline is None


def test_points_on_a_line_give_no_outline():
    stored = random_frames(np.random.default_rng(0), 80)
    query = stored.copy()
    query[:, 1] = 0.4
    fit = verify(stored, query, EXTENT)
    assert fit is None or not fit.convincing
