import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recognition.vision.features.dense import HOG_DEPTH, hog
from recognition.vision.localize.boxes import (
    WHOLE,
    covers,
    crop,
    inside_border,
    overlaps,
    placed_in,
    relative_to,
    suppress,
)
from recognition.vision.localize.templates.scanning import correlate, mirror

RNG = np.random.default_rng(0)
GREY = RNG.integers(0, 200, (60, 90), np.uint8)
BOXES = st.tuples(*[st.floats(-0.2, 0.9)] * 2, *[st.floats(0.001, 1)] * 2).map(
    lambda box: np.array([box[0], box[1], box[0] + box[2], box[1] + box[3]])
)


def test_overlap_and_cover():
    left, right = np.array([[0, 0, 2, 2]]), np.array([[1, 1, 3, 3], [0, 0, 1, 1], [5, 5, 6, 6]])
    assert overlaps(left, right)[0] == pytest.approx([1 / 7, 1 / 4, 0])
    assert covers(left, right)[0] == pytest.approx([1 / 4, 1, 0])


def test_a_suppressed_box_suppresses_no_other():
    chain = np.abs(np.arange(3) - np.arange(3)[:, None]) <= 1
    assert suppress(np.array([1, 2, 3]), chain).tolist() == [2, 0]


@given(BOXES, BOXES)
def test_placing_a_box_in_a_frame_can_be_undone(frame, part):
    assert relative_to(placed_in(frame, part), frame) == pytest.approx(part, abs=1e-6)


@given(BOXES)
def test_a_crop_is_never_empty(box):
    assert crop(GREY, box).size


def test_a_plain_frame_is_cut_away_whole():
    framed = np.pad(GREY, ((5, 10), (20, 0)), constant_values=255)
    assert (crop(framed, inside_border(framed)) == GREY[2:-2, 2:-2]).all()
    assert (inside_border(np.zeros((50, 50), np.uint8)) == WHOLE).all()


def test_mirrored_cells_are_the_cells_of_the_mirror_image():
    assert mirror(hog(GREY, 6)) == pytest.approx(hog(GREY[:, ::-1].copy(), 6), abs=2e-3)


def test_correlation_matches_a_plain_version():
    grid = RNG.normal(size=(7, 9, HOG_DEPTH)).astype(np.float32)
    templates = RNG.normal(size=(2, 3, 4, HOG_DEPTH)).astype(np.float32)
    windows = np.lib.stride_tricks.sliding_window_view(grid, (3, 4), axis=(0, 1))
    expected = np.einsum("yxdrc,trcd->tyx", windows, templates)
    assert correlate(grid.reshape(7, -1), *templates.reshape(2, 3, -1)) == pytest.approx(expected, abs=1e-3)
