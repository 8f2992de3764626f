"""A table that comes with no images."""

import io

import openpyxl

from recognition import importing
from tests.pictures import textured


def test_it_labels_and_annotates_what_is_there_but_overrules_no_class(filled, add_image, take):
    loose = add_image(textured(9), name="loose.jpg", role="test")
    table = "file,class,price\nloose.jpg,vase,5\nmug-0.jpg,mug,7\nbook-0.jpg,lamp,1\ngone.jpg,mug,2\n"
    record = take({"labels.csv": table.encode()})
    loose.refresh_from_db()
    assert (loose.image_class.name, loose.extra, loose.role) == ("vase", {"price": "5"}, "test")
    assert filled.images.get(name="mug-0.jpg").extra == {"price": "7"}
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
    assert (image.image_class.name, image.extra) == ("mugs", {"Price": "9.50"})


def test_it_draws_boxes(filled, take):
    take({"boxes.csv": b"file,class,x1,y1,x2,y2\nmug-0.jpg,handle,32,24,160,120\n"})
    image = filled.images.get(name="mug-0.jpg")
    boxes = image.boxes.values_list("image_class__name", "x1", "y1", "x2", "y2")
    assert (image.image_class.name, list(boxes)) == ("mug", [("handle", 0.1, 0.1, 0.5, 0.5)])
