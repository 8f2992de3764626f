"""The head and the vote, on grids made up without any network."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.ndimage import correlate

from recognition.vision.localize.boxes import overlaps
from recognition.vision.localize.patches import head
from recognition.vision.localize.patches.head import Head, Predictions, Scene, targets
from recognition.vision.localize.patches.voting import propose


def scene(rng, rows=12, columns=16):
    """One channel is lit inside a box in each half."""
    patches, boxes = rng.normal(0, 0.3, (rows, columns, 4)).astype(np.float32), []
    for left in (0, columns // 2):
        x, y, width, height = left + rng.integers(1, 3), rng.integers(1, 5), *rng.integers(3, 6, 2)
        patches[y : y + height, x : x + width, 0] += 2
        boxes.append(np.array([x, y, x + width, y + height]) / ((columns, rows) * 2))
    return Scene(patches, np.array(boxes))


def test_centreness_and_sides_are_as_worked_out_by_hand():
    wanted = targets(Scene(np.zeros((4, 4, 1)), np.array([[0, 0, 0.75, 0.5]])))
    # The patch at (1.5, 0.5) in a box of 3 × 2: central across, and (0.5 + 0.5) / (1.5 + 0.5) down.
    assert wanted.sides[1].tolist() == [1.5, 0.5, 1.5, 1.5]
    assert wanted.centreness[1] == pytest.approx(0.5**0.5)
    assert wanted.foreground.reshape(4, 4).sum(axis=1).tolist() == [3, 3, 0, 0]


@pytest.mark.parametrize("dilation", head.DILATIONS)
def test_gathering_gives_a_dilated_convolution_within_each_grid(dilation):
    rng = np.random.default_rng(0)
    grids, kernel = [rng.normal(size=shape) for shape in ((5, 7, 1), (6, 3, 1))], rng.normal(size=(3, 3))
    spread = np.zeros((2 * dilation + 1,) * 2)
    spread[::dilation, ::dilation] = kernel
    plain = np.concatenate([correlate(grid[..., 0], spread, mode="constant").ravel() for grid in grids])
    values = np.concatenate([grid.reshape(-1, 1) for grid in grids])
    assert head._gathered(values, grids, dilation) @ kernel.ravel() == pytest.approx(plain)


def test_the_gradients_are_those_of_the_loss():
    rng = np.random.default_rng(0)
    network = Head(*(layer.astype(float) for layer in Head.untrained(4, rng).layers))
    scenes = [scene(rng), Scene(scene(rng, 11, 18).patches, np.empty((0, 4)))]
    for layer, gradient in zip(network.layers, network.gradients(scenes)[1], strict=True):
        step = 1e-7 * rng.normal(size=layer.shape)
        layer += step
        above = network.gradients(scenes)[0]
        layer -= 2 * step
        below = network.gradients(scenes)[0]
        layer += step
        assert (above - below) / 2 == pytest.approx(np.vdot(gradient, step), rel=1e-3)


def test_it_learns_to_box_things_in_new_scenes_and_nothing_in_an_empty_one():
    rng = np.random.default_rng(0)
    network = Head.fit(lambda: [scene(rng), scene(rng)], 200, rng, lambda share: None)
    patches, boxes = scene(rng)
    found = propose([network(patches)])
    assert (overlaps(found.boxes[found.supports > 0.4], boxes) > 0.7).sum(axis=0).tolist() == [1, 1]
    assert not len(propose([network(rng.normal(0, 0.3, patches.shape).astype(np.float32))]).boxes)


def perfect(boxes, side):
    centreness = head.sides_and_centreness(boxes, side, side)[1]
    best = centreness.max(axis=0).reshape(side, side)
    return Predictions(best > 0, best, boxes[centreness.argmax(axis=0)].reshape(side, side, 4))


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.sets(st.tuples(st.integers(0, 2), st.integers(0, 2)), min_size=1), st.floats(0.15, 0.38))
def test_perfect_predictions_give_each_box_once_even_where_boxes_overlap(places, size):
    corners = 0.3 * np.array(sorted(places))
    boxes = np.hstack([corners, corners + size])
    found = propose([perfect(boxes, 16), perfect(boxes, 28)])
    assert len(found.boxes) == len(boxes)
    assert (overlaps(boxes, found.boxes).max(axis=1) > 0.99).all()
    assert (found.supports > 0.6).all()
