"""A model that 0.1.0 trained on six rings and six crosses, with SIFT and with DINOv2 on PyTorch."""

import tarfile
from pathlib import Path

import numpy as np
import pytest

from recognition.vision.model import Model
from recognition.vision.recognizer import Recognizer
from recognition.vision.settings import NETWORKS
from tests.pictures import another_view, textured
from tests.vision import models
from tests.vision.shapes import CROSS, RING, STRIPES, corpus_of, photo

CLASSES = models.classes_of(corpus_of({RING: 6, CROSS: 6}))


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(Path(__file__).with_name("0.1.0-learned-model.txz")) as tar:
        tar.extractall(folder, filter="data")
    return Model.load(folder / "model")


def answers(recognizer):
    return [recognizer.search(photo(kind, np.random.default_rng(7))[0]) for kind in (RING, CROSS, STRIPES)]


@pytest.mark.networks
def test_it_answers_as_it_did(model):
    found = answers(Recognizer.of(model, CLASSES))
    assert [answer.match_class for answer in found] == [RING, CROSS, None]
    assert [answer.confidence for answer in found] == pytest.approx([0.981, 0.996, 0.001], abs=0.03)
    assert list(found[0].seconds) == ["sift", "classifier", "learned", "learned_classifier"]


def test_without_the_weights_its_earlier_stages_answer(model):
    ring, cross, stripes = answers(Recognizer.of(model, CLASSES, unavailable=NETWORKS))
    assert (ring.classes[0].id, cross.classes[0].id, stripes.match_class) == (RING, CROSS, None)
    assert list(ring.seconds) == ["sift", "classifier"]


@pytest.mark.parametrize("unavailable", [pytest.param((), marks=pytest.mark.networks), NETWORKS], ids=str)
def test_it_finds_an_image_that_is_added_today(model, unavailable):
    added = model.index(models.corpus_of({100: (77, textured(1))}), unavailable)
    grown = Recognizer.of(model, CLASSES | {100: 77}, [added], unavailable=unavailable)
    assert grown.search(models.picture_of(another_view(textured(1)))).match_class == 77
