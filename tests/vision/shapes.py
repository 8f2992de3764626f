"""Generated categories: a kind of shape, at a random place and size, on clutter."""

import cv2
import numpy as np

from recognition.pictures.picture import WORKING_SIDE, Picture
from recognition.vision.corpus import Box, Corpus, Example

RING, CROSS, FLAG, STRIPES = 10, 20, 30, 40
CLUTTER = 99
STROKES = {
    CROSS: [[(0, 0), (1, 1)], [(0, 1), (1, 0)]],
    FLAG: [[(0, 1), (0, 0), (1, 0.3), (0, 0.6)]],
    STRIPES: [[(0, y), (1, y)] for y in (0, 0.33, 0.67, 1)],
    RING: [[(0.5 + np.cos(a) / 2, 0.5 + np.sin(a) / 2) for a in np.linspace(0, 2 * np.pi, 30)]],
}


def clutter(rng, size=(200, 150)):
    coarse = rng.integers(90, 230, (size[1] // 9, size[0] // 9, 3), np.uint8)
    return cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC)


def draw(rgb, kind, x, y, side):
    strokes = [np.rint(np.array(stroke) * side + (x, y)).astype(np.int32) for stroke in STROKES[kind]]
    cv2.polylines(rgb, strokes, False, (15, 15, 15), max(2, round(side / 14)), cv2.LINE_AA)
    height, width = rgb.shape[:2]
    return Box(kind, x / width, y / height, (x + side) / width, (y + side) / height)


def photo(kind, rng):
    rgb = clutter(rng)
    if kind not in STROKES:
        return Picture.of(rgb), ()
    side = rng.uniform(85, 105)
    x, y = (np.array([200, 150]) - side) / 2 + rng.uniform(-14, 14, 2)
    return Picture.of(rgb), (draw(rgb, kind, x, y, side),)


class Pictures(list):
    def picture(self, image_id, side=WORKING_SIDE):
        return self[image_id].within(side)

    def features(self, image_id, extractor, rendering=None):
        return extractor.extract(rendering.render(self[image_id]) if rendering else self[image_id])


def corpus_of(sizes, boxed=(), background=None):
    """`sizes` gives each class's number of images. Classes in `boxed` keep their boxes."""
    rng, pictures, examples = np.random.default_rng(0), Pictures(), []
    for kind, count in sizes.items():
        for _ in range(count):
            picture, boxes = photo(kind, rng)
            examples.append(Example(len(pictures), kind, len(pictures), boxes if kind in boxed else ()))
            pictures.append(picture)
    return Corpus(examples, pictures, background)


def unheard(share):
    assert 0 <= share <= 1
