"""A photo with a box of its class teaches the classifier that part only."""

from dataclasses import replace

import numpy as np
import pytest

from recognition.pictures.picture import Picture
from recognition.vision.classify.settings import ClassifierSettings
from recognition.vision.classify.training import train_classifier, train_encoder
from recognition.vision.classify.view import View
from recognition.vision.corpus import Box, Corpus, Example
from recognition.vision.features.base import Features
from recognition.vision.features.learned import Learned
from tests.vision.shapes import CROSS, FLAG, RING, STRIPES, Pictures, clutter, draw, unheard

SIZE = 320, 130


def shelf(rng, left=None, right=None):
    """The picture, and the box of the thing on the left."""
    rgb = clutter(rng, SIZE)
    boxes = tuple(
        draw(rgb, kind, x + rng.uniform(0, 15), 15, 100) for kind, x in [(left, 5), (right, 200)] if kind
    )
    return Picture.of(rgb), boxes[:1]


def shelves(beside_ring, beside_cross):
    rng, pairs = np.random.default_rng(0), [(RING, beside_ring), (CROSS, beside_cross)] * 3
    pictures, boxes = zip(*(shelf(rng, *pair) for pair in pairs), strict=True)
    return Corpus([Example(n, pair[0], n, boxes[n]) for n, pair in enumerate(pairs)], Pictures(pictures))


def unboxed(corpus):
    return replace(corpus, examples=[replace(example, boxes=()) for example in corpus.examples])


CORPUS, SWAPPED = shelves(STRIPES, FLAG), shelves(FLAG, STRIPES)


@pytest.fixture(scope="module", params=["fisher", "llc", "pyramid", "counts"])
def train(request):
    settings = ClassifierSettings(words=40, encoding=request.param)
    encoder = train_encoder(CORPUS.subset([0, 1]), settings, unheard)
    return lambda corpus: train_classifier(corpus, settings, unheard, encoder=encoder)


def test_the_thing_beside_the_box_is_not_learned(train):
    stripes = View.of(shelf(np.random.default_rng(1), right=STRIPES)[0])

    def sway(beside_ring, beside_cross):
        """How much more like a ring the stripes are for having stood beside rings."""
        first, second = (np.subtract(*train(each)[0].scores(stripes)) for each in (beside_ring, beside_cross))
        return first - second

    assert abs(sway(CORPUS, SWAPPED)) < 0.2 * sway(unboxed(CORPUS), unboxed(SWAPPED))


def test_held_out_scores_are_of_whole_pictures_as_a_querys_are(train):
    extra = replace(CORPUS.examples[0], image_id=6, group=6)
    pictures = Pictures([*CORPUS.store, SWAPPED.store[0]])
    _, held_out = train(Corpus([*CORPUS.examples, extra], pictures))
    (found,) = held_out.scores[held_out.image_ids == 6]
    assert found == pytest.approx(train(CORPUS)[0].scores(View.of(pictures[6])), abs=1e-3)


def test_a_box_too_small_to_hold_a_patch_does_no_harm(train):
    tiny = replace(CORPUS.examples[0], boxes=(Box(RING, 0, 0, 0.001, 0.001),))
    _, held_out = train(replace(CORPUS, examples=[tiny, *CORPUS.examples[1:]]))
    assert np.isfinite([held_out.scores, held_out.unknown_scores]).all()


def test_an_embedding_is_made_of_the_box(monkeypatch):
    monkeypatch.setattr(
        Learned, "extract", lambda _, picture: Features.whole(np.array(picture.size), picture)
    )
    (size,) = View.of_object(CORPUS, CORPUS.examples[0]).extracted(Learned()).descriptors
    assert size == pytest.approx((100, 100), abs=1)
