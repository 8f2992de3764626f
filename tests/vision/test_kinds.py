"""A collection of categories, through training and the recognizer, with nothing set by hand."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from recognition.pictures.picture import Picture
from recognition.vision.recognizer import Recognizer
from recognition.vision.settings import NETWORKS, SearchOptions, TrainingSettings
from tests.pictures import another_view, textured
from tests.vision import models
from tests.vision.models import picture_of, trained
from tests.vision.shapes import CROSS, FLAG, RING, STRIPES, clutter, corpus_of, draw, photo

CORPUS = corpus_of({RING: 12, FLAG: 12, CROSS: 12}, boxed=(RING, FLAG, CROSS))
CLASSES = models.classes_of(CORPUS)


@pytest.fixture(
    scope="module",
    params=[pytest.param((), id="plain"), pytest.param(NETWORKS, id="networks", marks=pytest.mark.networks)],
)
def recognizer(request, tmp_path_factory):
    descriptors = TrainingSettings().descriptors + request.param
    return trained(CORPUS, tmp_path_factory.mktemp("model"), descriptors=descriptors)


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
    return Recognizer.of(model, CLASSES | {1000: 77}, [added])


def test_a_class_with_one_photo_is_named_among_kinds(mixed):
    assert mixed.search(picture_of(another_view(textured(1)))).match_class == 77


def test_a_class_with_one_photo_is_not_named_for_merely_being_the_least_unlike(mixed, request):
    if request.node.get_closest_marker("networks"):
        request.applymarker(pytest.mark.xfail(reason="to a network, all pictures of polygons are one kind"))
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


def relabelled(recognizer, labels):
    """`labels` gives the new class of the images of an old one."""
    return Recognizer.of(recognizer.model, {pk: labels.get(old, old) for pk, old in CLASSES.items()})


def new_photo(kind):
    return photo(kind, np.random.default_rng(7))[0]


def test_a_relabelled_kind_is_as_sure_in_the_very_next_search(recognizer):
    before, after = (
        each.search(new_photo(RING)) for each in (recognizer, relabelled(recognizer, {RING: 77}))
    )
    assert after.match_class == 77
    assert after.confidence == pytest.approx(before.confidence, abs=0.01)
    assert [region.class_id for region in after.regions] == [77]


def test_merged_kinds_answer_as_one_in_the_very_next_search(recognizer):
    merged = relabelled(recognizer, {RING: FLAG})
    assert [merged.search(new_photo(kind)).match_class for kind in (RING, FLAG, CROSS)] == [FLAG, FLAG, CROSS]


def test_a_merely_similar_unlabelled_photo_is_never_the_answer(recognizer):
    rng = np.random.default_rng(11)
    loose = {
        1000 + n: (None, Image.fromarray(photo(kind, rng)[0].rgb))
        for n, kind in enumerate([RING, STRIPES] * 2)
    }
    added = recognizer.model.index(models.corpus_of(loose))
    beside = Recognizer.of(recognizer.model, CLASSES | dict.fromkeys(loose), [added])
    ring, stripes = (beside.search(new_photo(kind)) for kind in (RING, STRIPES))
    assert (ring.match_class, stripes.match_class, stripes.match_image) == (RING, None, None)


def test_the_threshold_governs_the_boxes(recognizer):
    rgb = clutter(np.random.default_rng(5), (400, 240))
    draw(rgb, RING, 30, 50, 120), draw(rgb, FLAG, 240, 70, 120)
    scene = Picture.of(rgb)
    scores = [region.score for region in recognizer.search(scene).regions]
    for threshold, count in [(np.mean(scores), 1), (1, 0)]:
        answer = recognizer.search(scene, SearchOptions(threshold=threshold))
        assert (len(answer.regions), answer.match_class is not None) == (count, bool(count))
        assert [region.score for region in answer.regions] == [each.score for each in answer.classes[:count]]
