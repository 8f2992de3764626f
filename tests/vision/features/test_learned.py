"""Runs where the optional packages are installed, on the real model."""

import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from scipy.stats import norm

from recognition.vision import persistence
from recognition.vision.classify.classifier import Classifier
from recognition.vision.classify.discriminant import Discriminant
from recognition.vision.classify.training import MIN_DISCRIMINANT_CLASSES, train_learned_classifier
from recognition.vision.classify.vectors import unit
from recognition.vision.classify.view import View
from recognition.vision.errors import ModelError
from recognition.vision.features import dinov2
from recognition.vision.features.learned import EXTRACTOR, ZERO
from recognition.vision.settings import TrainingSettings
from tests.pictures import another_view, textured
from tests.vision.models import corpus_of, picture_of, trained

WITH_LEARNED = ["sift", "surf", "learned"]


@pytest.fixture
def transformers():
    return pytest.importorskip("transformers", reason="the learned extra is not installed")


def test_the_default_install_neither_uses_nor_imports_it():
    script = (
        "import sys; from recognition.vision import recognizer, settings, training;"
        "settings.TrainingSettings(); print('torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"
    assert "learned" not in TrainingSettings().descriptors


def test_a_missing_runtime_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.setenv("TREESIGHT_LEARNED_MODEL", "absent")
    with pytest.raises(ModelError, match="not installed"):
        EXTRACTOR.extract(picture_of(textured(0)))


def test_a_folder_with_no_model_or_another_one_is_named(transformers, tmp_path, monkeypatch):
    monkeypatch.setenv("TREESIGHT_LEARNED_MODEL", str(tmp_path))
    with pytest.raises(ModelError, match="could not be loaded"):
        dinov2.network()
    config = transformers.Dinov2Config(hidden_size=32, num_hidden_layers=1, num_attention_heads=2)
    transformers.Dinov2Model(config).save_pretrained(tmp_path)
    with pytest.raises(ModelError, match="is not facebook/dinov2-small"):
        dinov2.network()


def test_the_vectors_are_those_of_the_published_pipeline(transformers):
    image = textured(0, (224, 224))
    pixels = transformers.BitImageProcessorPil.from_pretrained(dinov2.NAME)(
        image, do_resize=False, return_tensors="pt"
    )
    model = transformers.AutoModel.from_pretrained(dinov2.NAME).requires_grad_(False)
    output = model(**pixels, output_hidden_states=True)
    bell = norm.pdf(np.linspace(1 / 32, 31 / 32, 16), 0.5, EXTRACTOR.focus)
    middle = np.outer(bell, bell).ravel() @ model.layernorm(output.hidden_states[11])[0, 1:].numpy()
    expected = [output.pooler_output[0].numpy(), output.last_hidden_state[0, 1:].numpy().mean(axis=0), middle]
    found = EXTRACTOR.extract(picture_of(image)).descriptors.astype(float) - ZERO
    assert (unit(found) * unit(np.array(expected))).sum(axis=1).min() > 0.99
    assert EXTRACTOR.extract(picture_of(Image.new("RGB", (600, 2)))).descriptors.shape == (3, 384)


def test_many_classes_get_a_discriminant_that_is_stored_whole(transformers, tmp_path):
    textures = [textured(n) for n in range(MIN_DISCRIMINANT_CLASSES)]
    parts = [(n, each.crop((x, 0, x + 200, 200))) for n, each in enumerate(textures) for x in (0, 20, 40)]
    classifier, held_out = train_learned_classifier(corpus_of(dict(enumerate(parts))), lambda _: None)
    assert (classifier.class_ids[held_out.scores.argmax(axis=1)] == held_out.class_ids).mean() > 0.8
    persistence.save(tmp_path, classifier)
    stored = persistence.load(tmp_path, Classifier)
    assert isinstance(stored.rule, Discriminant)
    assert stored.scores(View.of(picture_of(textures[5].crop((30, 0, 230, 200))))).argmax() == 5


def test_it_is_skipped_when_sift_is_sure_and_never_when_it_is_needed(transformers, tmp_path, monkeypatch):
    recognizer = trained(
        corpus_of({n: (n, textured(n)) for n in range(3)}), tmp_path, descriptors=WITH_LEARNED
    )
    assert "learned" in recognizer.search(picture_of(textured(99))).seconds
    monkeypatch.setenv("TREESIGHT_LEARNED_MODEL", str(tmp_path / "sift"))
    assert recognizer.search(picture_of(another_view(textured(1)))).match_class == 1
    with pytest.raises(ModelError):
        recognizer.search(picture_of(textured(99)))
