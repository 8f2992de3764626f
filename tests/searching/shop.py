"""A small catalogue of rows, with no files behind them."""

from recognition.models import Image
from tests.records import fill

PRODUCTS = {
    "1001": ("Orange juice", "Tropicana", "24.90", "2023-05-01", ["juice-front", "juice-back"]),
    "1002": ("Apple drink", "Tropicana", "19.00", "2024-12-31", ["apple"]),
    "7310008": ("Standardmjölk 低脂肪牛乳", "Arla", "12.50", "2025-01-01", ["milk"]),
    "1004": ("Crème fraîche", "Arla", "100.00", "2025-06-01", ["cream"]),
}


def add(collection, name, label=None, shared=None, own=None):
    image_class = collection.classes.get_or_create(name=label)[0] if label else None
    image = Image.objects.create(
        collection=collection, image_class=image_class, name=name, path=name, width=4, height=3
    )
    for owner, values in ((image_class, shared), (image, own)):
        if owner and values:
            fill(owner, values)
    collection.mark_changed()
    return image


def stock(collection):
    for code, (*values, files) in PRODUCTS.items():
        for file in files:
            add(
                collection,
                f"{file}.jpg",
                code,
                dict(zip(("Name", "Brand", "Price", "Added"), values, strict=True)),
            )
    add(collection, "shelf.jpg")
    return collection
