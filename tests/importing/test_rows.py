"""Whose the rows of a table become, and what a newer table does to them."""

from recognition import importing, records
from recognition.curation import changes, classes, fields, images
from tests.pictures import encoded, textured
from tests.records import extra_of

LIST = "SKU;Name;Price\n007;Mug;1 299,00 kr\n008;Cup;45,50 kr\n"
MUG, CUP = {"Name": "Mug", "Price": "1 299,00 kr"}, {"Name": "Cup", "Price": "45,50 kr"}


def photos(*names):
    return {name: encoded(textured(seed, (96, 96))) for seed, name in enumerate(names)}


def shown(collection):
    return {image.name: extra_of(image) for image in collection.images.all()}


def test_a_product_that_gains_a_photo_keeps_its_name_and_price(collection, take, add_image):
    take(photos("007.jpg", "007_back.jpg", "008.jpg") | {"list.csv": LIST})
    add_image(textured(9), "007", "snapshot.jpg")
    assert shown(collection) == {"007.jpg": MUG, "007_back.jpg": MUG, "008.jpg": CUP, "snapshot.jpg": MUG}
    assert list(collection.fields.values_list("name", "type", "is_title", "public")) == [
        ("Name", "text", True, False),
        ("Price", "money", False, False),
    ]
    assert sorted(fields.named(collection, "price").values.values_list("number", flat=True)) == [45.5, 1299]


def test_a_newer_list_clears_a_cell_and_spares_what_it_does_not_mention(collection, take, tmp_path):
    take(photos("007.jpg", "007_2.jpg", "008.jpg") | {"list.csv": LIST}, path=tmp_path / "old")
    fields.set_values(collection.images.get(name="007_2.jpg"), {fields.named(collection, "Price"): "9 kr"})
    newer = take({"list.csv": "sku,PRICE,Empty\n7,,\n"}, path=tmp_path / "new")
    assert shown(collection) == {
        "007.jpg": {"Name": "Mug"},
        "007_2.jpg": MUG | {"Price": "9 kr"},
        "008.jpg": CUP,
    }
    assert (importing.summary(newer)["updated"], collection.fields.count()) == (2, 2)
    assert "updated" not in importing.summary(take(path=tmp_path / "new"))


def test_a_settled_conflict_shows_the_chosen_product(collection, take, tmp_path):
    [photo] = photos("same.jpg").values()
    take({"007.jpg": photo, "008.jpg": photo, "list.csv": LIST}, path=tmp_path / "all")
    assert shown(collection) == {"007.jpg": MUG}
    change = importing.resolve_conflict(importing.conflicts(collection).get(), use_new_label=True)
    assert shown(collection) == {"007.jpg": CUP}
    changes.undo(change)
    assert shown(collection) == {"007.jpg": MUG}


def test_a_relabelled_photo_brings_no_row_to_its_new_class(collection, take, tmp_path):
    take(photos("007.jpg", "008.jpg") | {"list.csv": LIST}, path=tmp_path / "old")
    images.relabel(collection, [collection.images.get(name="007.jpg").pk], "unlisted")
    take({"list.csv": LIST}, path=tmp_path / "new")
    assert shown(collection) == {"007.jpg": {}, "008.jpg": CUP}


def test_a_renamed_product_still_gets_its_newer_row(collection, take, add_image, tmp_path):
    take(photos("007.jpg", "008.jpg") | {"list.csv": LIST}, path=tmp_path / "old")
    classes.update(collection.classes.get(name="007"), name="Best mug")
    snapshot = add_image(textured(9), "Best mug")
    take({"list.csv": LIST.replace("1 299", "999")}, path=tmp_path / "new")
    assert extra_of(snapshot)["Price"] == "999,00 kr"


def test_a_list_may_name_the_folders(collection, take):
    take(photos("007/a.jpg", "007/b.jpg", "008/c.jpg", "009/d.jpg") | {"list.csv": LIST})
    assert [extra_of(each) for each in collection.classes.all()] == [MUG, CUP, {}]


def test_a_column_that_differs_within_a_product_is_each_images(collection, take):
    table = "file,sku,Name,View\na.jpg,007,Mug,front\nb.jpg,007,Mug,back\nc.jpg,008,Cup,front\n"
    take(photos("a.jpg", "b.jpg", "c.jpg") | {"list.csv": table})
    assert [extra_of(each) for each in collection.classes.all()] == [{"Name": "Mug"}, {"Name": "Cup"}]
    assert shown(collection)["b.jpg"] == {"Name": "Mug", "View": "back"}


def test_one_painting_does_not_name_all_of_its_artists(collection, take, add_image):
    table = "file,class,Title\na.jpg,Munch,The Scream\nb.jpg,Klimt,The Kiss\n"
    take(photos("a.jpg", "b.jpg") | {"list.csv": table})
    add_image(textured(9), "Munch")
    titles = records.image_titles(collection.images.values_list("pk", flat=True))
    assert sorted(titles.values()) == ["The Kiss", "The Scream"]


def test_a_table_with_a_price_for_each_class_is_a_product_list(collection, take):
    take(photos("a.jpg", "b.jpg") | {"list.csv": "file,class,Price\na.jpg,mug,$4\nb.jpg,cup,$5\n"})
    assert extra_of(collection.classes.get(name="mug")) == {"Price": "$4"}
