import json

import pytest

from recognition.sources.plan import PlannedBox
from tests.files import labels, plan_of, remarks

COCO = {
    "images": [{"id": 7, "file_name": "a.jpg", "width": 200, "height": 100}],
    "categories": [{"id": 1, "name": "cat"}, {"id": 2, "name": "no"}],
    "annotations": [
        {"image_id": 7, "category_id": 2, "bbox": [0, 0, 20, 20], "iscrowd": 0},
        {"image_id": 7, "category_id": 1, "bbox": [20, 20, 100, 60]},
    ],
}
OBJECT = (
    "<object><name>{}</name><bndbox>"
    "<xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax></bndbox></object>"
)
VOC = (
    "<annotation><filename>old.jpg</filename><size><width>100</width><height>50</height></size>"
    f"{OBJECT.format('no', 1, 1, 10, 10)}{OBJECT.format('cat', 11, 11, 60, 40)}</annotation>"
)
YOLO = "1 0.05 0.1 0.1 0.2\r\n0 0.35 0.5 0.5 0.6\r\n"


@pytest.mark.parametrize(
    "image, files",
    [
        ("set/batch1/a.jpg", {"set/annotations/instances.json": json.dumps(COCO)}),
        ("VOC/JPEGImages/a.jpg", {"VOC/Annotations/a.xml": VOC}),
        ("images/a.jpg", {"labels/a.txt": YOLO, "data.yaml": "names: [cat, no]"}),
        ("images/a.jpg", {"labels/a.txt": YOLO, "data.yaml": "names:\n  0: cat\n  1: no"}),
        ("a.jpg", {"a.txt": "1 0 0 .1 0 .1 .2\n0 .1 .2 .6 .5 .3 .8", "classes.txt": "cat\nno\n"}),
    ],
    ids=["coco", "voc", "yolo", "yolo by number", "yolo outlines"],
)
def test_every_format_gives_the_same_boxes(image, files):
    plan = plan_of(image, files)
    (entry,) = plan.entries
    assert (entry.label, plan.doubts) == ("cat", [])
    assert {box.label: box.shares((100, 50)) for box in entry.boxes} == {
        "no": pytest.approx((0, 0, 0.1, 0.2)),
        "cat": pytest.approx((0.1, 0.2, 0.6, 0.8)),
    }


@pytest.mark.parametrize("pattern", ["{kind}/{side}/a", "{side}/{kind}/a"])
def test_yolo_namesakes_on_both_sides(pattern):
    train, val = (pattern.format(kind="images", side=side) + ".jpg" for side in ("train", "val"))
    files = {
        pattern.format(kind="labels", side=side) + ".txt": f"{n} .5 .5 .2 .2"
        for n, side in enumerate(["train", "val"])
    }
    plan = plan_of([train, val], files | {"obj.names": "cat\ndog"})
    assert [(entry.label, entry.test) for entry in plan.entries] == [("cat", False), ("dog", True)]


@pytest.mark.parametrize(
    "name, content",
    [
        ("a.xml", VOC[:-5]),
        ("a.xml", '<!DOCTYPE a [<!ENTITY e "text">]><annotation>&e;</annotation>'),
        ("a.json", json.dumps(COCO)[:-5]),
        ("a.txt", "0 120 80 40 40"),
    ],
)
def test_bad_annotations_are_reported_and_the_image_is_kept(name, content):
    plan = plan_of("a.jpg", {name: content})
    assert labels(plan) == {"a.jpg": ""}
    assert list(remarks(plan, "failed")) == [name]


def test_a_stray_note_is_skipped_without_a_question():
    assert list(remarks(plan_of("a.jpg", {"readme.txt": "é".encode("cp1252")}), "skipped")) == ["readme.txt"]


def test_a_box_drawn_before_the_photo_was_turned_is_not_misplaced():
    assert PlannedBox("cat", (0, 0, 10, 10), (100, 50)).shares((50, 100)) is None
