import numpy as np
import pytest

from recognition.pictures.picture import Picture
from recognition.vision.classify.pretrained import LearnedEncoder
from recognition.vision.classify.settings import ClassifierSettings
from recognition.vision.classify.training import train_classifier
from recognition.vision.features.learned import MEAN_PATCH
from recognition.vision.localize import second_opinion
from recognition.vision.localize.training import train_detector
from recognition.vision.stages.classifier import ClassifierStage
from tests.vision.shapes import FLAG, RING, clutter, corpus_of, draw, unheard


def test_a_patch_counts_by_the_share_of_it_that_the_box_covers():
    patches = np.array([[[1.0], [10], [100], [1000]], [[2], [20], [200], [2000]]])
    boxes = np.array([[0, 0, 1, 1], [1 / 8, 0, 1 / 2, 1 / 2], [3 / 4, 1 / 4, 1, 1]])
    assert second_opinion.pooled(patches, boxes).ravel().tolist() == [3333, 10.5, 2500]


@pytest.mark.networks
def test_the_network_chooses_the_class_to_scan_for(monkeypatch):
    corpus, settings = corpus_of({RING: 12, FLAG: 12}), ClassifierSettings()
    detector = train_detector(corpus, *train_classifier(corpus, settings, unheard), unheard)
    trained = train_classifier(corpus, settings, unheard, encoder=LearnedEncoder((MEAN_PATCH,)))
    rescorer = ClassifierStage.of("rescorer", "Judge", 0, *trained)
    monkeypatch.setattr(second_opinion, "SCANNED_CLASSES", 1)
    for kind in (RING, FLAG):
        rgb = clutter(np.random.default_rng(5), (480, 360))
        draw(rgb, kind, 290, 180, 150)
        regions = second_opinion.detect(detector, Picture.of(rgb), rescorer).regions
        assert [region.class_id for region in regions] == [kind]
