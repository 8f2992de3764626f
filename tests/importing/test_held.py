"""A table that comes with no images."""

import io

import openpyxl

from recognition import importing
from recognition.curation import changes
from tests.pictures import textured
from tests.records import extra_of


def test_it_labels_and_annotates_what_is_there_but_overrules_no_class(filled, add_image, take):
    loose = add_image(textured(9), name="loose.jpg", role="test")
    table = "file,class,price\nloose.jpg,vase,5\nmug-0.jpg,mug,7\nbook-0.jpg,lamp,1\ngone.jpg,mug,2\n"
    record = take({"labels.csv": table.encode()})
    loose.refresh_from_db()
    assert (loose.image_class.name, extra_of(loose), loose.role) == ("vase", {"price": "5"}, "test")
    assert extra_of(filled.images.get(name="mug-0.jpg")) == {"price": "7"}
    assert importing.summary(record) == {"updated": 2, "conflict": 1, "skipped": 1, "used": 1}
    assert filled.images.count() == 7


def test_a_product_list_adds_details_to_images_that_have_classes(collection, add_image, take):
    image = add_image(textured(0), "mugs", "00123_2.jpg")
    book = openpyxl.Workbook()
    for row in (["SKU", "Price"], ["00123", "9.50"]):
        book.active.append(row)
    book.save(file := io.BytesIO())
    take({"products.xlsx": file.getvalue()})
    image.refresh_from_db()
    assert (image.image_class.name, extra_of(image)) == ("mugs", {"Price": "9.50"})


def test_it_draws_boxes(filled, take):
    take({"boxes.csv": b"file,class,x1,y1,x2,y2\nmug-0.jpg,handle,32,24,160,120\n"})
    image = filled.images.get(name="mug-0.jpg")
    boxes = image.boxes.values_list("image_class__name", "x1", "y1", "x2", "y2")
    assert (image.image_class.name, list(boxes)) == ("mug", [("handle", 0.1, 0.1, 0.5, 0.5)])


def test_its_labels_are_one_change_that_can_be_undone(filled, add_image, take, monkeypatch):
    monkeypatch.setattr("recognition.importing.job.BATCH", 2)
    for number in range(3):
        add_image(textured(10 + number), name=f"{number}.jpg")
    add_image(textured(13), "book", "3.jpg", unconfirmed=True)
    loose = filled.images.filter(name__regex=r"^\d").order_by("name")
    before = list(loose.values_list("image_class__name", "unconfirmed"))
    take({"labels.csv": b"file,class\n0.jpg,vase\n1.jpg,mug\n2.jpg,jug\n3.jpg,vase\nmug-0.jpg,mug\n"})
    after = list(loose.values_list("image_class__name", "unconfirmed"))
    assert after == [("vase", False), ("mug", False), ("jug", False), ("vase", False)]
    change = filled.changes.get()
    assert change.summary == "Labelled 4 images from an import."
    assert changes.undo(change) == 0
    assert list(loose.values_list("image_class__name", "unconfirmed")) == before
    assert sorted(filled.classes.values_list("name", flat=True)) == ["book", "lamp", "mug"]


def test_details_alone_confirm_no_label_of_the_model(filled, add_image, take):
    image = add_image(textured(9), "mug", "loose.jpg", unconfirmed=True)
    take({"prices.csv": b"file,price\nloose.jpg,5\n"})
    image.refresh_from_db()
    assert (image.image_class.name, image.unconfirmed, extra_of(image)) == ("mug", True, {"price": "5"})
