"""The tables of competitions and shops, and workbooks as people keep them."""

import io
import json

import openpyxl
import pytest

from recognition.sources.options import NO_COLUMN, Ambiguous
from recognition.sources.workbooks import shown
from tests.files import labels, plan_of, remarks


def classes(paths, files, **options):
    return list(labels(plan_of(paths, files, **options)).values())


@pytest.mark.parametrize("name", ["labels.csv", "trainLabels.csv", "train.csv"])
@pytest.mark.parametrize("header", ["id,breed", "image_id,label", "id_code,diagnosis"])
def test_ids_that_begin_again_in_the_test_set(name, header):
    files = {name: f"{header}\n1,pug\n2,pug", "sample_submission.csv": f"{header}\n1,cat\n3,cat"}
    assert classes("train/1.png train/2.png test/1.png test/3.png", files) == ["pug", "pug", "", ""]


def test_a_table_for_each_side_splits_one_folder():
    files = {"test.csv": "id,height\nb,3", "train.csv": "id,species,height\na,oak,5"}
    found = [(entry.label, entry.test) for entry in plan_of("images/a.jpg images/b.jpg", files).entries]
    assert found == [("oak", False), ("", True)]


def test_a_column_for_each_class():
    files = {"_classes.csv": "filename, Unlabeled, mug, jar\na.jpg, 0, 1, 0\nb.jpg, 0, 0, 1\nc.jpg, 1, 0, 0"}
    assert classes("a.jpg b.jpg c.jpg", files) == ["mug", "jar", ""]
    assert classes("a.jpg b.jpg", {"t.csv": "id,mug,jar,Note\na,1,0,chipped\nb,0,1,"}) == ["mug", "jar"]
    assert classes("oak/a.jpg elm/b.jpg", {"t.csv": "file,wet,dark\na.jpg,1,0\nb.jpg,0,1"}) == ["oak", "elm"]


SHOPIFY = """Handle,Title,Variant SKU,Image Src,Variant Image
tall-jug,Tall jug,J-1,https://shop.example/files/jug%20one.jpg?v=1,
tall-jug,,J-2,https://shop.example/files/two.jpg?v=2,https://shop.example/files/red.jpg?v=3
bowl,Bowl,B-1,https://shop.example/files/gone.jpg?v=4,
"""
WOOCOMMERCE = """ID,Type,SKU,Name,Images,Parent
1,variable,J-1,Jug,"https://shop.example/a/one.jpg, https://shop.example/a/two.jpg",
2,variation,J-1-R,Jug - Red,https://shop.example/a/red.jpg,id:1
3,simple,,Bowl,https://shop.example/a/bowl.jpg,
"""


def test_shopify():
    plan = plan_of(["x/jug one.jpg", "x/two.jpg", "y/red.jpg"], {"products.csv": SHOPIFY})
    assert {(entry.label, entry.extra["Title"]) for entry in plan.entries} == {("tall-jug", "Tall jug")}
    assert plan.unused == {"row": 1}
    assert classes("J-1.jpg J-2.jpg", {"products.csv": SHOPIFY}) == ["J-1", "J-2"]


def test_woocommerce():
    assert classes("one.jpg two.jpg red.jpg bowl.jpg", {"wc.csv": WOOCOMMERCE}) == [
        "J-1",
        "J-1",
        "J-1",
        "Bowl",
    ]


@pytest.mark.parametrize("heading, cell", [("Image", "https://shop.example/large.jpg"), ("Label", "Acme")])
def test_other_columns_do_not_take_the_place_of_a_products_code(heading, cell):
    files = {"p.csv": f"SKU,Name,{heading}\nA1,Mug,{cell}"}
    assert classes("A1.jpg", files) == ["A1"]
    assert classes("A1.jpg", files, label_column="Name") == ["Mug"]


def test_the_class_column_can_be_declined():
    assert classes("a.jpg", {"t.csv": "file,class\na.jpg,mug"}, label_column=NO_COLUMN) == [""]


@pytest.mark.parametrize(
    "listed, photos, expected",
    [
        ("A1", "TS-01.jpg TS-02.jpg TS-02-2.jpg", ["TS-01", "TS-02", "TS-02"]),
        ("A_1", "TS_01.jpg TS_02.jpg", ["TS_01", "TS_02"]),
        ("A1", "TS.jpg TS-2.jpg UV_2.jpg", ["TS", "TS", "UV"]),
    ],
)
def test_products_that_the_list_lacks(listed, photos, expected):
    assert classes(f"{listed}.jpg {photos}", {"p.csv": f"SKU,Name\n{listed},Mug"})[1:] == expected


@pytest.mark.parametrize(
    "text, encoding", [("£1.99", "cp1252"), ("Men’s 5 €", "cp1252"), ("Łódź", "cp1250"), ("Чашка", "cp1251")]
)
def test_the_likeliest_encoding_comes_first(text, encoding):
    with pytest.raises(Ambiguous) as raised:
        plan_of("a.jpg", {"t.csv": f"file,class\na.jpg,{text}".encode(encoding)})
    assert raised.value.question.choices[0].example == text


@pytest.mark.parametrize(
    "value, number_format, expected",
    [
        (1299.5, '"£"#,##0.00', "£1,299.50"),
        (2.675, "#,##0.00\\ [$€-407]", "2.68 €"),
        (-3, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$(3.00)"),
        (-3, "[$$-409]0.00", "-$3.00"),
        (1200, "#,##0", "1200"),
        (0.256, "0.0%", "25.6%"),
        (12345, "000\\-0000", "001-2345"),
        (4006381333931, "0.00E+00", "4006381333931"),
        (0.1 + 0.2, "General", "0.3"),
        (1.5, "@", "1.5"),
    ],
)
def test_a_number_as_the_sheet_shows_it(value, number_format, expected):
    assert shown(value, number_format) == expected


def test_every_sheet_is_used_or_accounted_for():
    book, stream = openpyxl.Workbook(), io.BytesIO()
    sheets = {
        "May": [["file", "class"], ["a.jpg", "oak"], ["b.jpg"], ["c.jpg", "#N/A"]],
        "June": [["class", "file"], ["elm", "d.jpg"]],
        "Old": [["file", "class"], ["d.jpg", "ash"]],
        "Costs": [["Item", "Sum"], ["Bus", 4]],
    }
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book["May"].merge_cells("B2:B3")
    book["Old"].sheet_state = "hidden"
    book.save(stream)
    plan = plan_of("a.jpg b.jpg c.jpg d.jpg", {"t.xlsx": stream.getvalue()})
    assert list(labels(plan).values()) == ["oak", "oak", "", "elm"]
    assert set(remarks(plan, "skipped")) == {
        f"t.xlsx, sheet {at}" for at in ("“Old”", "“Costs”", "“May”, line 4")
    }
    assert plan.notes[-1] == "Not used: 2 sheets, 1 cell."


def test_photos_added_to_an_unzipped_export_take_their_folders_class():
    listed = [{"path": "train/AC_DC/a.jpg", "name": "a.jpg", "label": "AC/DC"}]
    files = {"x/treesight.json": json.dumps({"format": 1, "classes": [], "images": listed})}
    plan = plan_of(
        "x/train/AC_DC/a.jpg x/train/AC_DC/b.jpg x/test/Abba/c.jpg x/train/d.jpg x/Blur/e.jpg", files
    )
    found = [(entry.label, entry.test) for entry in plan.entries]
    assert found == [("AC/DC", False), ("AC/DC", False), ("Abba", True), ("", False), ("Blur", False)]
