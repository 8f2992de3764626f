import sys

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from PIL import Image

from recognition.curation import changes
from recognition.importing import conflicts, resolve_conflict, summary
from recognition.models import Box, Import
from recognition.pictures.decoding import trial
from tests.files import photo, zipped
from tests.pictures import encoded
from tests.records import extra_of


def classes(collection):
    return dict(collection.images.live().values_list("name", "image_class__name"))


def test_each_file_is_accounted_for(take, collection):
    run = take(
        {
            "mug/a.jpg": photo(0),
            "mug/copy.jpg": photo(0),
            "mug/cut.jpg": photo(1)[:900],
            "mug/blank.jpg": encoded(Image.new("RGB", (99, 99), "teal")),
            "mug/tiny.png": encoded(Image.linear_gradient("L").resize((4, 4)), "PNG"),
            "cup/b.png": photo(2),
            "cup/Thumbs.db": "x",
        }
    )
    assert summary(run) == {"added": 2, "duplicate": 1, "skipped": 3, "failed": 1}
    assert not run.files.exclude(outcome="added").filter(reason="").exists()
    assert classes(collection) == {"a.jpg": "mug", "b.png": "cup"}


def test_importing_twice_adds_nothing(take, collection):
    take({"mug/a.jpg": photo(0), "boxes.csv": "file,class,x1,y1,x2,y2\nmug/a.jpg,mug,10,10,50,40"})
    assert summary(take()) == {"duplicate": 1, "used": 1}
    assert list(Box.objects.values_list("image_class__name", "x1", "y1", "x2", "y2")) == [
        ("mug", 0.1, 0.2, 0.5, 0.8)
    ]


def test_a_later_table_completes_the_images(take, collection):
    take({"1.jpg": photo(0)})
    take({"list.csv": "sku,Price\n1,5"})
    assert summary(take({"list.csv": "sku,Price\n1,6"}))["updated"] == 1
    assert [(each.name, extra_of(each)) for each in collection.classes.all()] == [("1", {"Price": "6"})]


@pytest.mark.parametrize("use_new_label, expected", [(True, "mug"), (False, "cup")])
def test_one_picture_under_two_labels_is_one_conflict(take, collection, use_new_label, expected):
    take({"cup/a.jpg": photo(0), "mug/a.jpg": photo(0)})
    take()
    (conflict,) = conflicts(collection)
    assert (conflict.image.image_class.name, conflict.label) == ("cup", "mug")
    resolve_conflict(conflict, use_new_label)
    assert classes(collection) == {"a.jpg": expected}
    take()
    assert not conflicts(collection)


def test_settling_a_conflict_is_a_change_that_can_be_undone(take, collection):
    take({"cup/a.jpg": photo(0), "mug/a.jpg": photo(0)})
    resolve_conflict(conflicts(collection).get(), use_new_label=True)
    assert (classes(collection), conflicts(collection).count()) == ({"a.jpg": "mug"}, 0)
    changes.undo(collection.changes.get())
    assert (classes(collection), conflicts(collection).count()) == ({"a.jpg": "cup"}, 1)


def test_a_test_set_may_repeat_a_training_image(take, collection):
    take({"mug/a.jpg": photo(0)})
    take(test=True)
    assert sorted(collection.images.values_list("role", flat=True)) == ["test", "train"]


def test_a_trashed_image_comes_back(take, collection):
    run = take({"mug/a.jpg": photo(0)})
    collection.images.update(trashed_at=run.finished_at)
    assert summary(take()) == {"updated": 1}
    assert classes(collection) == {"a.jpg": "mug"}


def test_a_damaged_part_of_a_zip_fails_alone(take):
    data = zipped({"mug/a.jpg": photo(0), "mug/b.jpg": photo(1)}).replace(photo(1)[-50:], bytes(50))
    assert summary(take({"set.zip": data})) == {"added": 1, "failed": 1}


def test_no_query_for_each_file(take):
    with CaptureQueriesContext(connection) as queries:
        take({f"{seed}/a.jpg": photo(seed) for seed in range(90)})
    assert sum("recognition_im" in query["sql"] for query in queries) < 35


def test_after_a_crash_the_file_to_blame_is_left_out(take, collection, monkeypatch):
    dies_on_marked = (
        "import os; from recognition.pictures.decoding import trial;"
        "trial.decode = lambda path: path.read_bytes().endswith(b'crash') and os._exit(1); trial.serve()"
    )
    monkeypatch.setattr(trial, "COMMAND", [sys.executable, "-c", dies_on_marked])
    take({"a.jpg": photo(0)})
    Import.objects.filter(collection=collection).update(is_reading=True)
    run = take({"b.jpg": photo(1) + b"crash", "c.jpg": photo(2)})
    assert set(classes(collection)) == {"a.jpg", "c.jpg"}
    assert "crashes" in run.files.get(path="b.jpg").reason
