"""A collection of categories, through training and the recognizer, with nothing set by hand."""

from dataclasses import replace

import numpy as np
import pytest

from recognition.vision.picture import Picture
from recognition.vision.recognizer import Recognizer
from recognition.vision.settings import NETWORKS, SearchOptions, TrainingSettings
from tests.pictures import another_view, textured
from tests.vision import models
from tests.vision.models import picture_of, trained
from tests.vision.shapes import CROSS, FLAG, RING, STRIPES, clutter, corpus_of, draw, photo


@pytest.fixture(
    scope="module",
    params=[pytest.param((), id="plain"), pytest.param(NETWORKS, id="networks", marks=pytest.mark.networks)],
)
def recognizer(request, tmp_path_factory):
    corpus = corpus_of({RING: 12, FLAG: 12, CROSS: 12}, boxed=(RING, FLAG, CROSS))
    descriptors = TrainingSettings().descriptors + request.param
    return trained(corpus, tmp_path_factory.mktemp("model"), descriptors=descriptors)


def test_new_examples_are_named_and_an_unknown_kind_is_refused(recognizer):
    rng = np.random.default_rng(7)
    answers = [recognizer.search(photo(kind, rng)[0]) for kind in (RING, FLAG, CROSS, STRIPES)]
    assert [answer.match_class for answer in answers] == [RING, FLAG, CROSS, None]
    assert list(answers[0].seconds)[:2] == ["sift", "surf"]
    assert "classifier" in answers[0].seconds


@pytest.fixture(scope="module")
def mixed(recognizer):
    """With a class of one photo, `textured(1)`, where training found the trees useless."""
    cascade = recognizer.model.cascade
    name, last = list(cascade.steps.items())[-1]
    of_trees = {cue for tree in recognizer.model.trees for cue in tree.priors}
    weights = {cue: 0 if cue in of_trees else weight for cue, weight in last.fitted.weights.items()}
    steps = cascade.steps | {name: replace(last, fitted=replace(last.fitted, weights=weights))}
    model = replace(recognizer.model, cascade=replace(cascade, steps=steps))
    added = model.index(models.corpus_of({1000: (77, textured(1))}))
    classes = models.classes_of(corpus_of({RING: 12, FLAG: 12, CROSS: 12})) | {1000: 77}
    return Recognizer.of(model, classes, [added])


def test_a_class_with_one_photo_is_named_among_kinds(mixed):
    assert mixed.search(picture_of(another_view(textured(1)))).match_class == 77


@pytest.mark.xfail(reason="the priors of small classes let votes and a chance fit reach the threshold")
def test_a_class_with_one_photo_is_not_named_for_merely_being_the_least_unlike(mixed):
    assert 77 not in [mixed.search(picture_of(textured(n))).match_class for n in (2, 3, 4)]


def test_a_scene_gets_a_box_for_each_thing_a_heat_map_and_the_pyramid_vote(recognizer):
    rgb = clutter(np.random.default_rng(5), (400, 240))
    draw(rgb, RING, 30, 50, 120), draw(rgb, FLAG, 240, 70, 120)
    answer = recognizer.search(Picture.of(rgb), SearchOptions(pyramid_levels=2))
    assert sorted((region.class_id, region.box[0] < 200) for region in answer.regions) == [
        (RING, True),
        (FLAG, False),
    ]
    assert answer.match_class in (RING, FLAG)
    assert answer.heat_map.max() > 0.5
    assert answer.label_map.cells.shape == (2, 2)
