"""Discovery, naming, mosaics and maps, on vectors and pictures made up without any network."""

import numpy as np
import pytest

from recognition.pictures.picture import Picture
from recognition.vision.answer import Region
from recognition.vision.classify.vectors import unit
from recognition.vision.localize.boxes import WHOLE, crop, overlaps
from recognition.vision.localize.maps import maps
from recognition.vision.localize.patches.discovery import discover
from recognition.vision.localize.patches.mosaics import mosaic
from recognition.vision.localize.patches.naming import CropClassifier


def test_a_thing_is_discovered_even_in_the_picture_where_it_is_off_the_middle():
    rng = np.random.default_rng(0)
    corners = [*rng.integers(3, 6, (11, 2)), np.array([0, 8])]
    grids = [rng.normal(0, 0.1, (16, 16, 8)) for _ in corners]
    for grid, (x, y) in zip(grids, corners, strict=True):
        grid[y : y + 8, x : x + 8, 0] += 1
    true = np.hstack([corners, np.add(corners, 8)]) / 16
    assert (np.diag(overlaps(np.array(discover(grids, [WHOLE] * 12)), true)) > 0.85).all()


def test_a_texture_has_no_thing_to_discover():
    assert discover(list(np.random.default_rng(0).normal(0, 0.3, (12, 16, 16, 8))), [WHOLE] * 12) is None


def test_a_crop_is_named_and_an_unknown_one_scores_low():
    rng = np.random.default_rng(0)
    centres = unit(rng.normal(size=(5, 64)))

    def crops(kinds):
        return unit(centres[kinds] + rng.normal(0, 0.04, (len(kinds), 64))).astype(np.float32)

    kinds = np.repeat(np.arange(4), 10)
    classifier = CropClassifier.fit(crops(kinds), np.where(kinds == 3, -1, kinds), np.arange(40))
    known, unknown = map(classifier, crops([1, 4]))
    assert (known.label, known.share > 0.99, known.score > 0.8) == (1, True, True)
    assert known.likeness == pytest.approx(0, abs=0.05)
    assert unknown.score < 0.4 and unknown.likeness < -0.5


@pytest.mark.parametrize("seed", range(5))
def test_a_mosaics_boxes_lie_on_its_things(seed):
    rng = np.random.default_rng(seed)
    rgb = rng.integers(0, 100, (200, 300, 3), np.uint8)
    rgb[40:120, 150:270] = 255
    picture, boxes = mosaic(lambda: (Picture.of(rgb), np.array([[0.5, 0.2, 0.9, 0.6]])), rng)
    assert len(boxes) >= 3
    assert all(crop(picture.rgb, box).mean() > 235 for box in boxes)


def test_the_maps_show_the_regions_where_the_patches_see_a_thing():
    foreground = np.zeros((8, 16), np.float32)
    foreground[:4] = 1
    large, small = np.array([[0, 0, 320, 320], [40, 40, 120, 120]], float)
    labels, heat = maps([Region.of_box(2, 0.8, small), Region.of_box(1, 0.9, large)], (640, 320), foreground)
    spots = ([2, 8, 28, 8], [20, 8, 20, 50])
    assert labels.cells[spots].tolist() == [1, 2, -1, -1]
    assert heat[spots] == pytest.approx([0.9, 0.9, 0, 0.3], abs=0.01)
