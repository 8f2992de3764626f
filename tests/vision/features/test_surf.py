import math

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recognition.pictures.picture import Picture
from recognition.vision.features.surf import Surf
from recognition.vision.features.surf.descriptor import describe, haar, orient
from recognition.vision.features.surf.detector import detect, hessian, peak_offset
from tests.pictures import textured
from tests.vision.models import picture_of

NOISE = np.random.default_rng(0).integers(256, size=(70, 83), dtype=np.uint8)


def box_filters(lobe):
    """The paper's three filters, drawn out pixel by pixel."""
    size, middle = 3 * lobe, 3 * lobe // 2
    yy, xy = np.zeros((2, size, size))
    yy[:, middle - lobe + 1 : middle + lobe] = np.repeat([1, -2, 1], lobe)[:, None]
    side = np.zeros(size)
    side[middle - lobe : middle], side[middle + 1 : middle + lobe + 1] = -1, 1
    return yy.T, yy, xy + np.outer(side, side)


@pytest.mark.parametrize(("lobe", "step"), [(3, 1), (5, 1), (9, 2), (17, 4)])
def test_hessian_equals_plain_convolution(lobe, step):
    xx, yy, xy = (cv2.filter2D(NOISE.astype(float), -1, box) / box.size for box in box_filters(lobe))
    expected, reach = np.zeros(NOISE.shape), 3 * lobe // 2
    expected[reach:-reach, reach:-reach] = (xx * yy - (0.9 * xy) ** 2)[reach:-reach, reach:-reach]
    found = np.zeros(expected[::step, ::step].shape, np.float32)
    hessian(cv2.integral(NOISE), lobe, step, found)
    np.testing.assert_allclose(found, expected[::step, ::step], atol=1e-2)


@given(st.integers(6, 70), st.integers(6, 60), st.integers(1, 6))
def test_haar_equals_plain_sums(x, y, half):
    square = NOISE[y + 1 - half : y + 1 + half, x + 1 - half : x + 1 + half].astype(int)
    expected = square[:, half:].sum() - square[:, :half].sum(), square[half:].sum() - square[:half].sum()
    assert haar(cv2.integral(NOISE), float(x), float(y), half) == expected


def test_peak_offset_finds_the_top_of_a_quadratic():
    s, y, x = np.mgrid[-1:2, -1:2, -1:2] - np.array([0.1, -0.4, 0.3])[:, None, None, None]
    cube = 9 - 2 * x * x - 3 * y * y - s * s + x * y + 0.5 * y * s
    assert peak_offset(cube.astype(np.float32)) == pytest.approx((0.3, -0.4, 0.1), abs=1e-4)


def test_a_blob_is_found_at_its_centre_and_a_larger_one_at_a_larger_scale():
    def strongest(sigma):
        y, x = np.mgrid[:200, :200]
        blob = 220 * np.exp(-((x - 100.3) ** 2 + (y - 90.6) ** 2) / (2 * sigma**2))
        found = detect(cv2.integral(blob.astype(np.uint8)), 4.0)
        return found[found[:, 3].argmax()]

    small, large = strongest(3), strongest(6)
    assert small[:2] == pytest.approx((100.3, 90.6), abs=0.15)
    assert large[2] / small[2] == pytest.approx(2, rel=0.15)


@pytest.mark.parametrize("angle", [0.0, 0.9, 2.5, 4.4])
def test_a_ramp_gives_its_direction_and_sums_along_that_axis_only(angle):
    y, x = np.mgrid[-60:60, -60:60]
    integral = cv2.integral(np.rint(128 + 1.4 * (x * math.cos(angle) + y * math.sin(angle))).astype(np.uint8))
    point = np.array([[60, 60, 3]], np.float32)
    found = orient(integral, point)
    dx, dy, abs_dx, abs_dy = describe(integral, point, found).reshape(16, 4).T
    assert abs((found[0] - angle + math.pi) % math.tau - math.pi) < 0.02
    assert dx.min() > 0 and dx == pytest.approx(abs_dx)
    assert abs_dy.max() < 0.1 * dx.min() and np.abs(dy).max() < 0.1 * dx.min()


@pytest.mark.parametrize(("turn", "upright"), [(35, False), (160, False), (0, True)])
def test_points_match_across_a_turn_and_a_zoom(turn, upright):
    first = picture_of(textured(0, (400, 400)))
    warp = cv2.getRotationMatrix2D((200, 200), turn, 1.4)
    second = Picture.of(cv2.warpAffine(first.rgb, warp, first.size))
    a, b = (Surf(upright=upright).extract(picture) for picture in (first, second))
    nearest = cv2.BFMatcher().knnMatch(a.descriptors, b.descriptors, 2)
    ours, theirs = np.array([(m.queryIdx, m.trainIdx) for m, n in nearest if m.distance < 0.8 * n.distance]).T
    errors = np.linalg.norm(
        cv2.transform(a.frames[None, ours, :2] * 400, warp)[0] - b.frames[theirs, :2] * 400, axis=1
    )
    assert (errors < 4).sum() > 150
    assert (errors < 4).mean() > 0.85


def test_tiles_give_a_faint_part_its_share():
    rgb = np.array(textured(0, (400, 200)))
    rgb[:, 200:] = rgb[:, 200:] // 3 + 80

    def faint_share(tiles):
        return (Surf(budget=100, tiles=tiles).extract(Picture.of(rgb)).frames[:, 0] > 0.5).mean()

    assert faint_share(1) < 0.1
    assert faint_share(2) == 0.5
