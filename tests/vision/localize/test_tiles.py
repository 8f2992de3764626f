"""Crowded and large photos."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from recognition.pictures.picture import Picture
from recognition.vision.localize.boxes import overlaps
from recognition.vision.localize.tiles import Photo, tiles
from recognition.vision.settings import SearchOptions
from tests.pictures import another_view, textured
from tests.vision.models import corpus_of, trained


def photo_of(size):
    small = np.zeros((size[1] // 16, size[0] // 16, 3), np.uint8)
    return Photo(Picture(small, size), lambda side: None)


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.integers(1600, 6000), st.integers(200, 6000), st.floats(0, 1), st.floats(0, 1))
def test_anything_smaller_than_the_overlap_is_whole_in_some_tile(width, height, x, y):
    found = tiles(photo_of((width, height)), 2, 0.3, 400)
    size = 0.299 * (found[0, 2:] - found[0, :2])
    corner = (x, y) * (1 - size)
    assert ((found[:, :2] <= corner + 1e-5) & (corner + size <= found[:, 2:] + 1e-5)).all(axis=1).any()
    assert len(found) <= 4


def test_a_small_photo_has_no_tiles():
    assert not len(tiles(photo_of((640, 480)), 2, 0.15, 400))


@pytest.fixture(scope="module", params=["labelled", "unlabelled"])
def recognizer(request, tmp_path_factory):
    corpus = corpus_of({n: (n if request.param == "labelled" else None, textured(n)) for n in range(1, 7)})
    return trained(corpus, tmp_path_factory.mktemp("model"), descriptors=("sift", "surf"))


def search(recognizer, image, options=None):
    whole = Picture.of(np.asarray(image))
    return recognizer.search(whole.within(640), options or SearchOptions(), whole.within)


SHELF = [1, 1, 2, 3, 3, 3, 99, 4, 1, 2, 98, 5]


@pytest.fixture(scope="module")
def shelf():
    image, boxes = Image.new("RGB", (2800, 2000), "grey"), []
    for place, number in enumerate(SHELF):
        x, y = 150 + place % 4 * 680, 150 + place // 4 * 640
        image.paste(textured(number).resize((360, 270)), (x, y))
        boxes.append((x, y, x + 360, y + 270))
    return image, np.array(boxes)


def test_every_small_thing_on_a_shelf_is_found_once_and_unknown_ones_are_not(recognizer, shelf):
    image, boxes = shelf
    answer = search(recognizer, image)
    hits = overlaps(np.array([region.box for region in answer.regions]), boxes) > 0.85
    found = {int(row.argmax()): region.image_id for row, region in zip(hits, answer.regions, strict=True)}
    assert hits.sum() == len(answer.regions) == 10
    assert found == {place: number for place, number in enumerate(SHELF) if number < 90}
    assert answer.match_image in SHELF


def test_a_large_photo_of_one_thing_is_not_tiled(recognizer):
    answer = search(recognizer, another_view(textured(2)).resize((2800, 2100)))
    assert (answer.match_image, len(answer.regions)) == (2, 1)
    assert "tiles" not in answer.seconds
