"""What labelling tools write. Pictures are 100 × 50 pixels, and the box is 10, 10, 60, 40 unless said."""

import csv
import io
import json

import numpy as np
import pytest
from PIL import Image, ImageOps

from tests.files import boxes, labels, plan_of, remarks

MUG = [("mug", 10, 10, 60, 40)]
SIZE = {"original_width": 100, "original_height": 50}
PERCENT = {"x": 10, "y": 20, "width": 50, "height": 60}
RECT = {"name": "rect", "x": 10, "y": 10, "width": 50, "height": 30}


def table(*rows):
    text = io.StringIO()
    csv.writer(text).writerows(
        [each if isinstance(each, str) else json.dumps(each) for each in row] for row in rows
    )
    return text.getvalue()


def png(pixels):
    stream = io.BytesIO()
    Image.fromarray(pixels).save(stream, "PNG")
    return stream.getvalue()


def cvat(shapes):
    image = f'<image id="0" name="a.jpg" width="100" height="50">{shapes}</image>'
    return {"annotations.xml": f"<annotations><version>1.1</version>{image}</annotations>"}


def labelme(kind, *points):
    shapes = [{"label": "mug", "points": points, "shape_type": kind}]
    return {
        "a.json": json.dumps(
            {"shapes": shapes, "imagePath": "..\\old.jpg", "imageWidth": 100, "imageHeight": 50}
        )
    }


def studio(*values, image="/data/upload/3/0a1b2c3d-a.jpg"):
    result = [{"id": "r", "value": value, **SIZE} for value in values]
    return {"project.json": json.dumps([{"data": {"image": image}, "annotations": [{"result": result}]}])}


def via(shape, **attributes):
    region = {"shape_attributes": shape, "region_attributes": attributes}
    return {"a.jpg9": {"filename": "a.jpg", "regions": [region], "file_attributes": {}}}


def coco(*annotations, size=(100, 50), **more):
    dataset = {
        "images": [{"id": 1, "file_name": "a.jpg", "width": size[0], "height": size[1]}],
        "categories": [{"id": 1, "name": "mug"}],
        "annotations": [{"image_id": 1, "category_id": 1, **each} for each in annotations],
    }
    return {"instances.json": json.dumps(dataset | more)}


MASK = {"bbox": [10, 10, 50, 30], "iscrowd": 1, "segmentation": {"counts": "abc", "size": [50, 100]}}
POINTS = "".join(f"<pt><x>{x}</x><y>{y}</y></pt>" for x, y in [(10, 10), (60, 20), (30, 40)])
FILES = {
    "cvat box": cvat('<box label="mug" xtl="10" ytl="10" xbr="60" ybr="40"/>'),
    "cvat turned box": cvat('<box label="mug" xtl="20" ytl="0" xbr="50" ybr="50" rotation="90"/>'),
    "cvat polygon": cvat('<polygon label="mug" points="10,10;60,20;30,40"/>'),
    "cvat ellipse": cvat('<ellipse label="mug" cx="35" cy="25" rx="15" ry="25" rotation="90"/>'),
    "cvat mask": cvat('<mask label="mug" rle="0, 1500" left="10" top="10" width="50" height="30"/>'),
    "labelme backwards": labelme("rectangle", (60, 40), (10, 10)),
    "labelme polygon": labelme(None, (10, 10), (60, 20), (30, 40)),
    "labelme xml": {
        "a.xml": f"<annotation><object><name>mug</name><polygon>{POINTS}</polygon></object></annotation>"
    },
    "studio": studio(PERCENT | {"rectanglelabels": ["mug"]}),
    "studio, labels apart": studio(
        PERCENT, PERCENT | {"labels": ["mug"]}, image="/data/local-files/?d=x%20y/a.jpg"
    ),
    # A quarter turn about its top left corner, at 60, 10, swings a box of 30 × 50 to the left.
    "studio turned": studio(
        {"x": 60, "y": 20, "width": 30, "height": 100, "rotation": 90, "labels": ["mug"]}
    ),
    "studio polygon": studio({"points": [[10, 20], [60, 40], [30, 80]], "polygonlabels": ["mug"]}),
    "studio min": {
        "p.json": json.dumps([{"image": "a.jpg", "annotation_id": 1, "tag": [PERCENT | {"labels": ["mug"]}]}])
    },
    "studio csv": {
        "p.csv": table(["id", "image", "label"], ["1", "a.jpg", [PERCENT | SIZE | {"labels": ["mug"]}]])
    },
    "via": {"v.json": json.dumps(via(RECT, quality="good", type="mug"))},
    "via project": {"v.json": json.dumps({"_via_img_metadata": via(RECT, pots={"mug": True, "jar": False})})},
    "via csv": {
        "v.csv": table(
            ["#filename", "region_shape_attributes", "region_attributes"], ["a.jpg", RECT, {"name": "mug"}]
        )
    },
    "coco mask": coco(MASK),
    "coco polygon": coco({"bbox": [], "segmentation": [[10, 10, 60, 20, 30, 40]]}),
    "create ml": {
        "_annotations.createml.json": json.dumps(
            [{"image": "a.jpg", "annotations": [{"label": "mug", "coordinates": RECT | {"x": 35, "y": 25}}]}]
        )
    },
    "pose by its list": {
        "a.txt": "0 .35 .5 .5 .6 .2 .3 .4 .5",
        "data.yaml": "kpt_shape: [2, 2]\nnames: [mug]",
    },
    "pose by its flags": {"a.txt": "0 .35 .5 .5 .6 .2 .3 2 0 0 0", "_darknet.labels": "mug"},
    "escaped name": {"%61.txt": "0 .35 .5 .5 .6", "classes.txt": "mug"},
    "keras": {"_annotations.txt": "a.jpg 10,10,60,40,1\n", "_classes.txt": "jar\nmug"},
    "dota": {"labelTxt/a.txt": "10 10 60 10 60 40 10 40 mug 0"},
    "retinanet": {"_annotations.csv": "a.jpg,10,10,60,40,mug"},
    "open images": {
        "a-bbox.csv": "ImageID,LabelName,Confidence,XMin,XMax,YMin,YMax\na,/m/01,1,0.1,0.6,0.2,0.8",
        "class-descriptions.csv": "/m/01,mug\n/m/02,jar",
    },
}


@pytest.mark.parametrize("name", FILES)
def test_every_tool_gives_the_same_box(name):
    plan = plan_of("a.jpg", FILES[name])
    (entry,) = plan.entries
    assert (entry.label, boxes(entry), plan.doubts, +plan.unused) == ("mug", MUG, [], {})


@pytest.mark.parametrize("name", FILES)
def test_a_file_that_is_cut_short_fails_no_import(name):
    path, text = next(iter(FILES[name].items()))
    for end in range(0, len(text), 7):
        assert list(labels(plan_of("a.jpg", FILES[name] | {path: text[:end]}))) == ["a.jpg"]


@pytest.mark.parametrize(
    "files",
    [
        cvat('<tag label="mug"/>'),
        studio({"choices": ["mug"]}),
        {"p.csv": "annotation_id,choice,image\n1,mug,a.jpg"},
    ],
)
def test_a_class_for_the_whole_image(files):
    assert labels(plan_of("a.jpg", files)) == {"a.jpg": "mug"}


@pytest.mark.parametrize(
    "files, reason",
    [
        (cvat('<polyline label="mug" points="1,1;9,9"/>'), "enclose nothing"),
        (labelme("point", (5, 5)), "enclose nothing"),
        (studio({"rle": [1, 2], "brushlabels": ["mug"]}), "Brush"),
        (studio(PERCENT, image="b.jpg"), "No image"),
        (studio(PERCENT), "with no class"),
        (coco({"bbox": [1, 1, 5, 5]}, MASK), "crowd"),
        (coco({"bbox": [1, 1, 5, 5], "category_id": 9}), "no category 9"),
    ],
)
def test_regions_that_are_not_used_are_counted(files, reason):
    plan = plan_of("a.jpg", files)
    assert reason in "".join(remarks(plan, "skipped").values())
    assert plan.notes[-1] == "Not used: 1 region."


def test_masks_give_boxes_and_are_no_photos():
    painted = np.zeros((50, 100, 3), np.uint8)
    painted[10:40, 10:60] = painted[45, 90] = (128, 0, 0)
    files = {f"Segmentation{kind}/a.png": png(painted) for kind in ("Class", "Object")}
    (entry,) = plan_of(
        "JPEGImages/a.jpg", files | {"labelmap.txt": "background:0,0,0::\nmug:128,0,0::"}
    ).entries
    assert (entry.label, boxes(entry)) == ("mug", MUG)
    legend = "Pixel Value, Class\n0, background\n1, mug"
    (entry,) = plan_of("a.jpg", {"a_mask.png": png(painted[..., 0] // 128), "_classes.csv": legend}).entries
    assert boxes(entry) == MUG
    assert list(labels(plan_of("images/a.jpg masks/a.png"))) == ["images/a.jpg"]


def test_lists_of_images_give_the_test_set():
    lists = {"ImageSets/Main/train.txt": "a\n", "ImageSets/Main/val.txt": "b\ngone\n"}
    plan = plan_of("JPEGImages/a.jpg JPEGImages/b.jpg", lists)
    assert ([entry.test for entry in plan.entries], plan.unused) == ([False, True], {"row": 1})


@pytest.mark.parametrize("orientation", [5, 6, 7, 8])
def test_a_box_on_the_stored_frame_turns_with_its_pixels(orientation):
    stored, stream, exif = Image.new("L", (100, 50)), io.BytesIO(), Image.Exif()
    stored.paste(255, (10, 5, 60, 25))
    exif[274] = orientation
    stored.save(stream, "PNG", exif=exif)
    drawn = {"bbox": [10, 5, 50, 20]}
    (entry,) = plan_of("a.jpg", coco(drawn)).entries
    entry.turn_boxes(stream)
    assert boxes(entry, (50, 100)) == [("mug", *ImageOps.exif_transpose(Image.open(stream)).getbbox())]
    (entry,) = plan_of("a.jpg", coco({"bbox": [5, 10, 20, 70]}, info={"contributor": "Label Studio"})).entries
    entry.turn_boxes(stream)
    assert boxes(entry, (50, 100)) == [("mug", 5, 10, 25, 80)]
