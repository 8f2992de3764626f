import sys

import numpy as np
import pytest

from recognition.vision import persistence
from recognition.vision.classify import pretrained
from recognition.vision.classify.classifier import Classifier
from recognition.vision.classify.settings import ClassifierSettings
from recognition.vision.classify.training import train_classifier
from recognition.vision.classify.view import View
from recognition.vision.errors import ModelError
from recognition.vision.features.learned import Learned
from recognition.vision.picture import Picture
from tests.vision.shapes import CROSS, RING, corpus_of, unheard

SLIVER = Picture.of(np.zeros((2, 600, 3), np.uint8))


def test_a_missing_runtime_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(ModelError, match="not installed"):
        Learned("absent").extract(SLIVER)


def test_a_folder_without_a_model_is_named(tmp_path):
    pytest.importorskip("transformers")
    with pytest.raises(ModelError, match="could not be loaded"):
        Learned(str(tmp_path)).extract(SLIVER)


def test_a_model_in_a_folder_feeds_a_stored_classifier(tmp_path, monkeypatch):
    transformers = pytest.importorskip("transformers")
    config = transformers.Dinov2Config(hidden_size=32, num_hidden_layers=1, num_attention_heads=2)
    transformers.Dinov2Model(config).save_pretrained(tmp_path / "network")
    extractor = Learned(str(tmp_path / "network"))
    assert extractor.extract(SLIVER).descriptors.shape == (1, 32)
    monkeypatch.setattr(pretrained, "EXTRACTOR", extractor)
    corpus, encoder = corpus_of({RING: 3, CROSS: 3}), pretrained.LearnedEncoder()
    classifier, _ = train_classifier(corpus, ClassifierSettings(), unheard, encoder=encoder)
    persistence.save(tmp_path / "classifier", classifier)
    stored, view = persistence.load(tmp_path / "classifier", Classifier), View.of(corpus.store[0])
    assert stored.scores(view) == pytest.approx(classifier.scores(view))
