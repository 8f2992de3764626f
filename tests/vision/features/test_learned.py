"""DINOv2 as a descriptor."""

import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from scipy.stats import norm

from recognition.vision.classify.vectors import unit
from recognition.vision.errors import ModelError
from recognition.vision.features.base import ZERO
from recognition.vision.features.learned import EXTRACTOR
from recognition.vision.networks.dinov2 import DINOV2, Dinov2
from recognition.vision.networks.weights import Weights
from recognition.vision.settings import NETWORKS, TrainingSettings
from tests.pictures import another_view, textured
from tests.vision.models import corpus_of, picture_of, trained


def test_no_runtime_is_loaded_until_a_network_runs():
    script = (
        "import sys; from recognition.vision import recognizer, settings, training;"
        "settings.TrainingSettings(); print(*{'onnx', 'onnxruntime', 'torch'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""
    assert not set(NETWORKS) & set(TrainingSettings().descriptors)


def test_missing_weights_are_named_with_the_remedy(monkeypatch):
    monkeypatch.setattr(Weights, "find", lambda weights: None)
    with pytest.raises(ModelError, match=r"DINOv2 are missing.*fetch_networks"):
        Dinov2()(picture_of(textured(0)))


@pytest.mark.networks
def test_the_rows_are_the_class_token_the_mean_patch_the_middle_and_its_spread():
    picture = picture_of(textured(0, (224, 224)))
    tokens, bell = DINOV2(picture), norm.pdf(np.linspace(1 / 32, 31 / 32, 16), 0.5, EXTRACTOR.focus)
    weights, patches = np.outer(bell, bell).ravel(), tokens.patches.reshape(256, -1)
    middle = weights @ tokens.earlier_patches.reshape(256, -1)
    spread = np.sqrt(np.cov(patches.T, aweights=weights).diagonal())
    expected = [tokens.summary, patches.mean(axis=0), middle, spread - spread.mean()]
    found = EXTRACTOR.extract(picture).descriptors.astype(float) - ZERO
    assert (unit(found) * unit(np.array(expected))).sum(axis=1).min() > 0.999
    assert EXTRACTOR.extract(picture_of(Image.new("RGB", (600, 2)))).descriptors.shape == (4, 384)


@pytest.mark.networks
def test_it_is_skipped_when_sift_is_sure_and_never_when_it_is_needed(tmp_path):
    corpus = corpus_of({n: (n, textured(n)) for n in range(3)})
    recognizer = trained(corpus, tmp_path, descriptors=["sift", "surf", "learned"])
    assert "learned" in recognizer.search(picture_of(textured(99))).seconds
    answer = recognizer.search(picture_of(another_view(textured(1))))
    assert (answer.match_class, list(answer.seconds)) == (1, ["sift"])
