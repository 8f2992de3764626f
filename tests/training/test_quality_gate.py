"""An automatic run's new model against the one in use."""

import numpy as np
import pytest

from recognition.indexing import index_new_images
from recognition.models import Collection
from recognition.pictures.fingerprint import fingerprint
from recognition.pictures.picture import Picture
from recognition.training import quality_gate, switching
from tests.pictures import another_view, textured

QUICK = {"descriptors": ["sift"]}
TWO_WORDS = QUICK | {"branching": 2, "depth": 1, "scoring": "vocabulary_tree"}


@pytest.fixture
def first(add_image, retrain, monkeypatch):
    monkeypatch.setattr(quality_gate, "MIN_QUERIES", 24)
    for seed in range(12):
        add_image(textured(seed), f"thing {seed}")
    return retrain(choices=QUICK)


@pytest.fixture
def outcomes(monkeypatch):
    found, compare = [], quality_gate.compare
    monkeypatch.setattr(quality_gate, "compare", lambda *given: found.append(compare(*given)) or found[-1])
    return found


def test_a_clearly_worse_model_waits_for_a_person(first, retrain, ask):
    Collection.objects.update(training_settings=TWO_WORDS)
    poor = retrain(automatic=True)
    assert "clearly worse" in poor.held_back
    assert ask(3) == ("thing 3", 1)
    switching.activate(poor)
    assert ask(3)[1] == 2
    poor.refresh_from_db()
    assert poor.held_back == ""


def test_a_person_may_train_a_worse_model(first, retrain, collection):
    assert retrain(choices=TWO_WORDS) == collection.active_version


def test_harder_classes_do_not_count_against_it(first, retrain, add_image, collection, outcomes):
    for seed in range(12):
        add_image(textured(seed), f"twin of {seed}")
    index_new_images(collection)
    assert retrain(automatic=True) == collection.active_version
    assert outcomes[0].new_right >= 20


def test_the_test_set_is_used_but_for_copies_of_learned_images(
    first, retrain, add_image, collection, outcomes
):
    mark = fingerprint(Picture.of(np.asarray(textured(0))))
    collection.images.filter(image_class__name="thing 0").update(fingerprint=mark)
    add_image(textured(0), "thing 0", role="test", fingerprint=mark)
    add_image(textured(40), "never learned", role="test")
    for seed in (1, 2):
        add_image(another_view(textured(seed)), f"thing {seed}", role="test")
    retrain(automatic=True)
    assert (outcomes[0].test_images, outcomes[0].augmented) == (2, 22)


def test_unlabelled_images_must_find_themselves(add_image, retrain, monkeypatch, outcomes):
    monkeypatch.setattr(quality_gate, "MIN_QUERIES", 6)
    for seed in range(3):
        add_image(textured(seed))
    retrain(choices=QUICK)
    assert not retrain(automatic=True).held_back
    assert outcomes[0].old_right == outcomes[0].new_right >= 5
