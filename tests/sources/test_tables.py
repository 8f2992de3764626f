import io

import openpyxl
import pytest

from recognition.sources import tables
from recognition.sources.options import NO_COLUMN, Ambiguous, ImportRefused
from tests.files import labels, plan_of, remarks

CLEAN = "file,class\na.jpg,café\nb.jpg,007\n"


def workbook(rows, formats=None):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for cell, number_format in (formats or {}).items():
        book.active[cell].number_format = number_format
    book.save(stream)
    return stream.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "My labels,\n\n" + CLEAN + ",\n",
        "Label , File Name\ncafé , A.JPG\n007, C:\\Users\\me\\b.jpg",
        "a.jpg,café\nb.jpg,007",
        CLEAN.replace("é", "e\u0301\xa0"),
        "id,label\na,café\nb,007",
    ],
)
def test_a_csv_as_people_save_it(content):
    assert labels(plan_of("a.jpg b.jpg", {"labels.csv": content})) == {"a.jpg": "café", "b.jpg": "007"}


def test_a_regional_encoding_is_asked_about():
    table = {"labels.csv": CLEAN.encode("cp1252")}
    with pytest.raises(Ambiguous) as raised:
        plan_of("a.jpg b.jpg", table)
    assert raised.value.question.choices[0].example == "café"
    assert labels(plan_of("a.jpg b.jpg", table, table_encoding="cp1252"))["a.jpg"] == "café"


def test_groups_splits_and_other_columns():
    table = "file,class,group,split,Site\na.jpg,oak,tree 1,train,Kew\nb.jpg,oak,tree 2,test,\n"
    found = [(each.group, each.test, each.extra) for each in plan_of("a.jpg b.jpg", {"t.csv": table}).entries]
    assert found == [("tree 1", False, {"Site": "Kew"}), ("tree 2", True, {"Site": ""})]


def test_boxes_go_to_the_right_one_of_two_namesakes():
    table = "file;class;x1;y1;x2;y2\ncat/1.jpg;cat;10;5;50,5;25\n1.jpg;dog;0;0;20;10\nfox/1.jpg;fox;1;1;9;9"
    plan = plan_of("cat/1.jpg dog/1.jpg car/1.jpg", {"boxes.csv": table})
    assert [[box.shares((100, 50)) for box in entry.boxes] for entry in plan.entries] == [
        [(0.1, 0.1, 0.505, 0.5)],
        [(0, 0, 0.2, 0.2)],
        [],
    ]
    assert list(labels(plan).values()) == ["cat", "dog", "car"]
    assert list(remarks(plan, "skipped")) == ["boxes.csv, line 4"]


@pytest.mark.parametrize("value", ["ten", '"1,234"', "1.234", "nan", ""])
def test_a_bad_corner_names_its_line(value):
    plan = plan_of("a.jpg", {"boxes.csv": f"file,class,x1,y1,x2,y2\na.jpg,cat,1,1,{value},9"})
    assert "x2" in remarks(plan, "failed")["boxes.csv, line 2"]


def test_a_name_that_fits_two_images_labels_neither():
    plan = plan_of("one/a.jpg two/a.jpg", {"t.csv": "file,class\na.jpg,mug"})
    assert "mug" not in labels(plan).values()
    assert "Several" in remarks(plan, "skipped")["t.csv, line 2"]


def test_two_classes_for_one_file_are_both_kept_for_the_conflict():
    plan = plan_of("a.jpg", {"t.csv": "file,class\na.jpg,mug\na.jpg,cup"})
    assert [entry.label for entry in plan.entries] == ["mug", "cup"]


def test_a_column_that_is_not_there():
    with pytest.raises(ImportRefused, match="Breed"):
        plan_of("a.jpg", {"t.csv": CLEAN}, label_column="Breed")


PHOTOS = "00123.jpg 00123_2.jpg AB-1.jpg AB-1_back.png 555_2.jpg"
HEADER = ["SKU", "Category", "Price"]


@pytest.mark.parametrize(
    "table",
    [
        {"p.csv": "SKU,Category,Price\n00123,Mug,4.50\nab-1,Cup,3\n999,Pot,1"},
        {"p.csv": "SKU,Category,Price\n123,Mug,4.50\nab-1,Cup,3\n999,Pot,1"},
        {
            "p.xlsx": workbook(
                [HEADER, [123, "Mug", 4.5], ["ab-1", "Cup", 3], [999]], {"A2": "00000", "C2": "0.00"}
            )
        },
    ],
)
def test_a_product_list_joins_by_code(table):
    plan = plan_of(PHOTOS, table)
    assert list(labels(plan).values()) == ["00123", "00123", "ab-1", "ab-1", "555"]
    assert plan.entries[1].extra == {"Category": "Mug", "Price": "4.50"}
    assert list(remarks(plan, "skipped").values()) == ["No photo is named after “999”."]
    assert plan.doubts[0].preview.rows[1] == ["00123_2.jpg", "00123", "Mug", "4.50"]
    assert plan_of(PHOTOS, table, key_column="SKU").doubts == []


def test_codes_that_differ_only_in_zeros_stay_apart():
    plan = plan_of("012.jpg 12.jpg 0012.jpg", {"p.csv": "SKU,Name\n012,Mug\n12,Cup"})
    assert [entry.extra.get("Name") for entry in plan.entries] == ["Mug", "Cup", None]


def test_the_join_can_be_declined():
    plan = plan_of("1.jpg", {"p.csv": "SKU,Name\n1,Mug"}, key_column=NO_COLUMN)
    assert (plan.entries[0].label, plan.entries[0].extra) == ("", {})


@pytest.mark.parametrize(
    "paths, label", [("Faces/a.jpg Faces/b.jpg", "Faces"), ("Faces/a.jpg Cars/b.jpg", "face")]
)
def test_boxes_leave_folders_their_classes(paths, label):
    plan = plan_of(paths, {"boxes.csv": f"file,class,x1,y1,x2,y2\nFaces/a.jpg,{label},1,1,9,9"})
    assert labels(plan) == {path: path.partition("/")[0] for path in paths.split()}


def test_folders_that_the_table_contradicts_are_no_classes():
    plan = plan_of("day1/a.jpg day1/b.jpg day1/c.jpg day2/d.jpg", {"t.csv": CLEAN + "d.jpg,tea"})
    assert list(labels(plan).values()) == ["café", "007", "", "tea"]


@pytest.mark.parametrize(
    ("limit", "reason"), [("MAX_CELLS", "5 cells"), ("MAX_LINE", "5 characters"), ("MAX_TABLE_BYTES", "MB")]
)
def test_a_table_past_a_limit_is_refused(monkeypatch, limit, reason):
    monkeypatch.setattr(tables, limit, 5)
    assert reason in remarks(plan_of("a.jpg b.jpg", {"t.csv": CLEAN}), "failed")["t.csv"]
