import shutil

import pytest

from recognition.errors import UserError
from recognition.indexing import index_new_images
from recognition.jobs import control
from recognition.jobs.inline import run_to_end
from recognition.models import Collection, Job
from recognition.searching.recognizers import NotSearchable
from recognition.storage import folders
from recognition.training import damage, switching
from tests.pictures import textured


@pytest.fixture
def first(filled, retrain):
    return retrain(choices={"descriptors": ["sift"]})


def overwrite(name):
    largest = max(folders.local(name).rglob("*.npy"), key=lambda path: path.stat().st_size)
    with largest.open("r+b") as file:
        file.seek(200)
        file.write(b"damage" * 10)


def remove(name):
    shutil.rmtree(folders.local(name))


def rebuilding():
    return Job.objects.active().get(kind="train")


@pytest.mark.parametrize("harm", [overwrite, remove])
@pytest.mark.parametrize("part", ["model", "segment"])
def test_a_model_in_use_is_refused_and_rebuilt(first, harm, part, ask, add_image, collection):
    add_image(textured(7), "vase")
    index_new_images(collection)
    assert ask(7) == ("vase", 1)
    harm(first.folder if part == "model" else first.segments.get().folder)
    for _ in range(2):
        with pytest.raises(NotSearchable, match="being rebuilt"):
            ask(7)
    assert "Rebuilding version 1" in rebuilding().log
    run_to_end(rebuilding())
    assert ask(7) == ("vase", 2)


def test_a_pinned_version_is_rebuilt_as_it_was(first, retrain):
    retrain(choices=first.choices | {"depth": 2})
    switching.activate(first)
    remove(first.folder)
    damage.inspect_active()
    control.cancel(rebuilding())
    damage.inspect_active()
    run_to_end(rebuilding())
    collection = Collection.objects.get()
    assert (collection.active_version.number, collection.pinned) == (3, True)
    assert collection.active_version.settings == first.settings


def test_there_is_no_rolling_back_to_a_damaged_version(first, retrain, ask):
    retrain()
    overwrite(first.folder)
    with pytest.raises(UserError, match="damaged"):
        switching.activate(first)
    assert ask(0) == ("mug", 2)
    assert not Job.objects.active().filter(kind="train").exists()
