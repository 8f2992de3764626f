import unicodedata

import pytest

from recognition.sources.files import list_folder
from tests.files import labels, photo, plan_of, remarks, write


@pytest.mark.parametrize(
    "paths, layout, expected",
    [
        ("mug/a.jpg cup/a.JPG", "auto", ["mug", "cup"]),
        ("x/y/mug/a.jpg x/y/cup/a.jpg", "auto", ["mug", "cup"]),
        ("holiday/a.jpg holiday/b.jpg", "auto", ["", ""]),
        ("mug/a.jpg mug/b.jpg", "folders", ["mug", "mug"]),
        ("shop/mug/a.jpg shop/mug/b.jpg", "auto", ["mug", "mug"]),
        ("v2/set/mug/a.jpg v2/set/cup/a.jpg v2/cover.jpg", "auto", ["mug", "cup", ""]),
        (["Photos from 2021/a.jpg", "Mugs/a.jpg", "Fotos von 2020/b.jpg"], "auto", ["", "Mugs", ""]),
        ("toy_train/a.jpg test_tube/a.jpg", "auto", ["toy_train", "test_tube"]),
        ("masks/1.png vases/1.png", "auto", ["masks", "vases"]),
        ("mug/a.jpg loose.jpg", "auto", ["mug", ""]),
        ("images/a.jpg images/b.jpg", "auto", ["", ""]),
        ("a.jpg b.jpg", "auto", ["", ""]),
        ("car/a.jpg train/b.jpg test/c.jpg", "auto", ["car", "train", "test"]),
        ("pets/cat/a.jpg wild/fox/a.jpg", "nested", ["cat", "fox"]),
        ("mug/day1/a.jpg mug/day2/a.jpg", "top", ["mug", "mug"]),
        ("Alien_3.jpg Up.v2.png", "names", ["Alien_3", "Up.v2"]),
        (["mug_1.jpg", "mug (2).jpg", "7.jpg"], "numbered", ["mug", "mug", "7"]),
        ("mug/a.jpg cup/a.jpg", "none", ["", ""]),
        ("mug/a.jpg unlabelled/b.jpg _Unsorted/c.jpg to-sort/d.jpg", "auto", ["mug", "", "", ""]),
        ("unsorted/a.jpg unsorted/b.jpg", "folders", ["", ""]),
        ("labeled/mug/a.jpg labeled/cup/a.jpg unlabeled/may/b.jpg", "auto", ["mug", "cup", ""]),
        ("train/mug/a.jpg test/mug/b.jpg unlabelled/c.jpg", "auto", ["mug", "mug", ""]),
        ("pets/cat/a.jpg unsorted/may/a.jpg", "nested", ["cat", ""]),
        ("unsorted/mug/a.jpg unsorted/cup/a.jpg", "auto", ["mug", "cup"]),
        ("unknown/a.jpg notebook/a.jpg tomato/a.jpg", "auto", ["unknown", "notebook", "tomato"]),
        ("mug/a.jpg unsorted/a.jpg", "top", ["mug", "unsorted"]),
    ],
)
def test_classes(paths, layout, expected):
    assert list(labels(plan_of(paths, layout=layout)).values()) == expected


def test_subfolders_are_groups_and_the_other_reading_is_offered():
    plan = plan_of("oak/tree1/a.jpg oak/tree1/b.jpg elm/tree1/a.jpg elm/c.jpg")
    assert [entry.group for entry in plan.entries] == ["oak/tree1", "oak/tree1", "elm/tree1", ""]
    assert [choice.value for choice in plan.doubts[0].choices] == ["folders", "nested"]
    assert "Layout “folders”" in plan.notes[-1]


@pytest.mark.parametrize(
    "paths",
    [
        "mug/a.jpg cup/b.jpg",
        "IMG_0001.jpg IMG_0002.jpg",
        "unsorted/IMG_0001.jpg",
        "mug/a.jpg unsorted/may/b.jpg",
    ],
)
def test_a_plain_layout_raises_no_doubt(paths):
    assert plan_of(paths).doubts == []


@pytest.mark.parametrize(
    "paths",
    [
        "set/train/mug/a.jpg set/train/cup/a.jpg set/test/mug/a.jpg",
        "x_train/x_train/mug/a.jpg x_train/x_train/cup/a.jpg x_test/x_test/mug/a.jpg x_pred/b.jpg",
        "mug/Train/a.jpg cup/Train/a.jpg mug/val/a.jpg",
    ],
)
def test_train_and_test_folders(paths):
    found = [(entry.label, entry.test) for entry in plan_of(paths).entries]
    assert found == [("mug", False), ("cup", False), ("mug", True)]


def test_junk_is_accounted_for_and_changes_nothing():
    junk = [
        "__MACOSX/w/mug/._a.jpg",
        "w/.DS_Store",
        "w/mug/Thumbs.db",
        "w/mug/._a.jpg",
        "w/mug/a.CR2",
        "x.bin",
    ]
    plan = plan_of(["w/mug/a.jpg", "w/cup/a.jpg", *junk])
    assert list(labels(plan).values()) == ["mug", "cup"]
    assert set(remarks(plan, "skipped")) == set(junk)


def test_an_image_is_known_by_its_content_when_its_name_does_not_tell():
    assert list(labels(plan_of("", {"mug/download": photo(0), "mug/notes": "BMW"}))) == ["mug/download"]


def test_names_from_macos_equal_those_from_windows():
    plan = plan_of([unicodedata.normalize("NFD", "café/a.jpg"), "café\\b.jpg", "tea/c.jpg"])
    assert set(labels(plan).values()) == {"café", "tea"}


def test_a_folder_that_links_to_itself_is_listed_once(tmp_path):
    write(tmp_path, {"mug/a.jpg": photo(0)})
    (tmp_path / "mug/again").symlink_to(tmp_path)
    assert [file.path for file in list_folder(tmp_path)] == ["mug/a.jpg"]


def test_classes_that_differ_only_in_case_are_pointed_out():
    assert "“Mug” and “mug”" in plan_of("Mug/a.jpg mug/b.jpg").notes[-1]
