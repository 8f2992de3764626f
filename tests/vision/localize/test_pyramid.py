import numpy as np
import pytest

from recognition.pictures.picture import Picture
from recognition.vision.classify.settings import ClassifierSettings
from recognition.vision.classify.training import train_classifier
from recognition.vision.classify.view import View
from recognition.vision.localize.pyramid import NOTHING, pyramid_vote, tally
from tests.vision.shapes import CLUTTER, CROSS, RING, corpus_of, photo, unheard


@pytest.fixture(scope="module", params=["counts", "fisher"])
def classifier(request):
    settings = ClassifierSettings(classifier="linear_svm", encoding=request.param, words=60)
    corpus = corpus_of({RING: 10, CROSS: 10, CLUTTER: 10}, background=CLUTTER)
    return train_classifier(corpus, settings, unheard)[0]


def test_the_finest_level_outvotes_the_others_even_with_nothing():
    finest = np.full((4, 4), 7)
    finest[0, 3], finest[2, 1] = NOTHING, 5
    assert (tally([np.array([[7]]), np.full((2, 2), 7), finest]) == finest).all()


def test_each_cell_takes_the_label_of_what_it_shows(classifier):
    rng = np.random.default_rng(1)
    rows = [np.hstack([photo(kind, rng)[0].rgb for kind in row]) for row in ([RING, CLUTTER], [CROSS, RING])]
    label_map = pyramid_vote(classifier, View.of(Picture.of(np.vstack(rows))), 2, CLUTTER)
    assert label_map.cells.tolist() == [[RING, NOTHING], [CROSS, RING]]


def test_a_blank_picture_is_nothing_everywhere(classifier):
    cells = pyramid_vote(classifier, View.of(Picture.of(np.zeros((8, 8, 3), np.uint8))), 5, CLUTTER).cells
    assert cells.shape == (16, 16)
    assert (cells == NOTHING).all()


def test_too_many_levels_are_refused(classifier):
    with pytest.raises(ValueError, match="from 1 to 6 levels"):
        pyramid_vote(classifier, View.of(photo(RING, np.random.default_rng(0))[0]), 7)
