import gc
import weakref
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from recognition.jobs import kinds
from recognition.jobs.inline import run_here
from recognition.searching.recognizers import current, preload
from recognition.storage import folders, loaded
from recognition.vision import persistence
from recognition.vision.model import Model


@dataclass
class Holder:
    array: np.ndarray


def descriptors():
    gc.collect()
    return len(list(Path("/dev/fd").iterdir()))


@pytest.mark.parametrize(
    "array",
    [np.arange(6.0).reshape(2, 3).T, np.empty((0, 128), np.uint8), np.array(["mug", "é"]), np.array(7)],
    ids=["transposed", "empty", "text", "scalar"],
)
def test_an_array_is_mapped_back_as_it_was_saved(tmp_path, array):
    persistence.save(tmp_path, Holder(array))
    np.testing.assert_array_equal(persistence.load(tmp_path, Holder).array, array, strict=True)


def test_a_loaded_model_holds_no_file_open(trained):
    before = descriptors()
    model = Model.load(folders.local(trained.active_version.folder))
    assert descriptors() == before and len(model.image_ids) == 6


def test_a_replaced_model_is_let_go(trained):
    done = preload(set())
    first = weakref.ref(loaded.model(trained.active_version.folder))
    run_here(kinds.TRAIN, trained)
    preload(done)
    assert first() is None
    assert current(trained).version == 2


def test_a_cache_keeps_what_was_used_last_until_its_stamp_changes():
    cache = loaded.FolderCache(2)
    for folder in "abac":
        cache.get(folder, 1, lambda: "first")
    asked = [("a", 1), ("c", 2), ("b", 1)]
    assert [cache.get(*each, lambda: "again") for each in asked] == ["first", "again", "again"]
