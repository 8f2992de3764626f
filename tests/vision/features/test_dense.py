import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recognition.pictures.picture import Picture
from recognition.vision.features.dense import DenseColour, DenseHog, DenseSift, Patches, orientation_cells


def plain_cells(grey, cell, bins):
    edged = np.pad(grey.astype(float), 1, mode="edge")
    across, down = edged[1:-1, 2:] - edged[1:-1, :-2], edged[2:, 1:-1] - edged[:-2, 1:-1]
    turn = np.arctan2(down, across) / (2 * np.pi) * bins
    apart = np.abs((turn[..., None] - np.arange(bins) + bins / 2) % bins - bins / 2)
    planes = np.hypot(across, down)[..., None] * np.maximum(1 - apart, 0)
    rows, columns = (
        np.maximum(1 - np.abs((np.arange(side) + 0.5) / cell - 0.5 - np.arange(side // cell)[:, None]), 0)
        for side in grey.shape
    )
    return np.einsum("ry,cx,yxb->rcb", rows, columns, planes)


@pytest.mark.parametrize(("cell", "bins"), [(3, 8), (6, 18)])
def test_orientation_cells_match_a_plain_version(cell, bins):
    grey = np.random.default_rng(0).integers(0, 256, (24, 36), np.uint8)
    assert orientation_cells(grey, cell, bins) == pytest.approx(plain_cells(grey, cell, bins), abs=1)


@pytest.mark.parametrize("source", [DenseSift(), DenseHog(), DenseColour()])
@settings(max_examples=15)
@given(width=st.integers(1, 640), height=st.integers(1, 640))
def test_a_picture_of_any_shape_has_patches_inside_it(source, width, height):
    rgb = np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8)
    descriptors, centres = source.patches(Picture.of(rgb))
    assert len(descriptors) == len(centres) > 100
    assert descriptors.dtype == np.float32
    assert np.isfinite(descriptors).all()
    assert ((centres > 0) & (centres < 1)).all()


def test_a_plain_picture_has_no_texture():
    assert DenseSift().patches(Picture.of(np.full((90, 120, 3), 77, np.uint8))).descriptors.max() < 1e-3


def test_splitting_goes_row_by_row_and_rescales_centres():
    patches = Patches(np.array([[1], [2], [3]]), np.array([[0.75, 0.25], [0.1, 0.6], [0.6, 0.1]]))
    parts = patches.split(2)
    assert [part.descriptors.ravel().tolist() for part in parts] == [[], [1, 3], [2], []]
    assert parts[2].centres == pytest.approx(np.array([[0.2, 0.2]]))
