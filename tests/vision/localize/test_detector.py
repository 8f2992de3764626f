from dataclasses import replace

import numpy as np
import pytest

from recognition.pictures.picture import Picture
from recognition.vision import persistence
from recognition.vision.classify.settings import ClassifierSettings
from recognition.vision.classify.training import train_classifier
from recognition.vision.classify.view import View
from recognition.vision.corpus import Box, Corpus, Example
from recognition.vision.localize.boxes import overlaps
from recognition.vision.localize.templates import detector as detecting
from recognition.vision.localize.templates.detector import Detector
from recognition.vision.localize.templates.training import train_detector
from tests.vision.shapes import CLUTTER, CROSS, FLAG, RING, Pictures, clutter, corpus_of, draw, photo, unheard

SIZES = {RING: 12, FLAG: 12, CROSS: 4, CLUTTER: 4}


def train(corpus):
    classifier, held_out = train_classifier(corpus, ClassifierSettings(), unheard)
    return train_detector(corpus, classifier, held_out, unheard), classifier


@pytest.fixture(scope="module", params=[(), (FLAG,)], ids=["labels alone", "one class with boxes"])
def trained(request, tmp_path_factory):
    detector, classifier = train(corpus_of(SIZES, boxed=request.param, background=CLUTTER))
    folder = tmp_path_factory.mktemp("detector")
    persistence.save(folder, detector)
    return persistence.load(folder, Detector), classifier


def detect(trained, picture):
    detector, classifier = trained
    return detector.detect(View.of(picture), classifier)


def scene():
    rgb = clutter(np.random.default_rng(5), (480, 360))
    return rgb, [draw(rgb, RING, 30, 30, 90), draw(rgb, RING, 300, 200, 130), draw(rgb, FLAG, 90, 210, 110)]


def assert_found(regions, boxes, size):
    assert len(regions) == len(boxes)
    for box in boxes:
        found = np.array([region.box for region in regions if region.class_id == box.class_id]) / (size * 2)
        assert overlaps(found, np.array([[box.x1, box.y1, box.x2, box.y2]])).max() >= 0.5


def test_only_categories_with_enough_pictures_are_looked_for(trained):
    assert trained[0].class_ids.tolist() == [RING, FLAG]


def test_every_object_of_a_scene_is_boxed_in_full_size_pixels(trained):
    rgb, boxes = scene()
    regions = detect(trained, Picture(rgb, (1920, 1440))).regions
    assert_found(regions, boxes, (1920, 1440))
    assert 1 >= regions[0].score >= regions[-1].score >= trained[0].threshold


def test_objects_that_face_the_other_way_are_found(trained):
    rgb, boxes = scene()
    mirrored = [Box(box.class_id, 1 - box.x2, box.y1, 1 - box.x1, box.y2) for box in boxes]
    assert_found(detect(trained, Picture.of(rgb[:, ::-1].copy())).regions, mirrored, (480, 360))


def test_the_heat_map_is_hot_on_objects_alone(trained):
    heat = detect(trained, Picture.of(scene()[0])).heat_map
    assert heat.shape == (48, 64)
    assert heat[10, 10] > 0.5
    assert heat[8, 50] < 0.1


@pytest.mark.parametrize("size", [(480, 360), (640, 18)])
def test_nothing_known_gives_no_box(trained, size):
    assert detect(trained, Picture.of(clutter(np.random.default_rng(6), size))).regions == []


@pytest.mark.parametrize("shape", [(1, 1, 3), (640, 2, 3), (300, 400, 3)])
def test_a_blank_picture_gives_no_box(trained, shape):
    assert detect(trained, Picture.of(np.full(shape, 200, np.uint8))).regions == []


def test_among_many_classes_the_likely_ones_are_scanned(trained, monkeypatch):
    monkeypatch.setattr(detecting, "SCANNED_CLASSES", 1)
    for kind in (RING, FLAG):
        picture, _ = photo(kind, np.random.default_rng(7))
        assert [region.class_id for region in detect(trained, picture).regions] == [kind]


def test_one_class_is_enough():
    rgb, boxes = scene()
    assert_found(detect(train(corpus_of({RING: 12})), Picture.of(rgb)).regions, boxes[:2], (480, 360))


def test_boxes_teach_a_class_that_labels_no_picture():
    corpus = corpus_of({RING: 10, FLAG: 10}, boxed=[RING, FLAG])
    corpus = replace(
        corpus,
        examples=[replace(example, class_id=RING) for example in corpus.examples[:10]]
        + [replace(example, class_id=None) for example in corpus.examples[10:]],
    )
    rgb, boxes = scene()
    assert_found(detect(train(corpus), Picture.of(rgb)).regions, boxes, (480, 360))


def test_classes_of_a_few_pictures_get_no_detector():
    assert train(corpus_of({RING: 4, FLAG: 4}))[0] is None


def test_blank_training_pictures_get_no_detector():
    blank = Picture.of(np.zeros((60, 80, 3), np.uint8))
    assert train(Corpus([Example(n, 1, n) for n in range(8)], Pictures([blank] * 8)))[0] is None
