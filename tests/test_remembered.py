"""What the tests share must be what they would have made."""

import shutil

import pytest

from recognition.jobs import kinds
from recognition.jobs.inline import run_here
from recognition.storage import features, folders
from recognition.vision import training
from tests.pictures import textured
from tests.remembered import Memory

pytestmark = pytest.mark.trains


@pytest.fixture
def train(filled, data_dir, tmp_path, monkeypatch):
    """Trains with no cached features. Gives the files that result, and whether any part was built."""
    built, build_part = [], training.build_part
    monkeypatch.setattr(training, "build_part", lambda *given: built.append(build_part(*given)))
    Memory(tmp_path).stand_in(monkeypatch)

    def run(**choices):
        built.clear()
        shutil.rmtree(data_dir / "cache" / features.ROOT, ignore_errors=True)
        job = run_here(kinds.TRAIN, filled, kinds.TrainingArguments(choices=choices))
        assert job.state == "done", job.error
        places = folders.local(job.result["folder"]), data_dir / "cache" / features.ROOT
        paths = ((place, path) for place in places for path in place.rglob("*") if path.is_file())
        return {path.relative_to(place): path.read_bytes() for place, path in paths}, bool(built)

    return run


def test_a_remembered_training_leaves_the_same_model_and_features(train):
    (first, was_built), (second, was_built_again) = train(), train()
    assert (was_built, was_built_again) == (True, False)
    assert first.keys() == second.keys()
    assert [name for name in first if first[name] != second[name]] == []


def test_other_settings_labels_or_images_are_trained_afresh(train, filled, add_image):
    train(descriptors=["sift"], seed=1)
    assert train(descriptors=["sift"])[1]
    filled.images.filter(name="mug-0.jpg").update(image_class=None)
    assert train(descriptors=["sift"])[1]
    other = add_image(textured(7), role="test")
    filled.images.filter(name="mug-0.jpg").update(content_hash=other.content_hash)
    assert train(descriptors=["sift"])[1]
