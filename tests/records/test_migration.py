"""The columns that release 0.1.0 kept on each image."""

import pytest
from django.core.management import call_command

from recognition.models import Collection
from recognition.upkeep import tables
from tests.records import extra_of

MUG, CUP = {"Name": "Mug", "Price": "1 299,00 kr"}, {"Name": "Cup", "Price": "45,50 kr"}
# For each image: its class, its name, its columns, and those that it must show afterwards.
STORED = {
    "Shop": [
        ("007", "007.jpg", MUG, MUG),
        ("007", "IMG_1.jpg", {}, MUG),
        ("008", "008.jpg", CUP, CUP),
        ("008", "007_2.jpg", MUG, CUP),
        ("Renamed", "009.jpg", {"Name": "Jug"}, {"Name": "Jug"}),
    ],
    "Archive": [
        ("Munch", "a.jpg", {"Title": "The Scream", "Year": 1893}, {"Title": "The Scream", "Year": "1893"}),
        ("Munch", "b.jpg", {}, {}),
        ("Klimt", "c.jpg", {"Title": "The Kiss"}, {"Title": "The Kiss"}),
        (None, "d.jpg", {"Title": "Unknown"}, {"Title": "Unknown"}),
    ],
}


@pytest.mark.django_db(transaction=True)
def test_products_get_their_rows_and_images_keep_their_own():
    with tables.rebuilding([("recognition", "0007_image_hash_index")]) as old:
        for name, images in STORED.items():
            collection = old["recognition_collection"].objects.create(name=name)
            for label, file, extra, _ in images:
                image_class = label and collection.classes.get_or_create(name=label)[0]
                collection.images.create(
                    image_class=image_class, name=file, path=file, extra=extra, width=1, height=1
                )
    call_command("migrate", verbosity=0)
    for name, images in STORED.items():
        now = Collection.objects.get(name=name).images.order_by("pk")
        assert [extra_of(image) for image in now] == [image[-1] for image in images]
    shop, archive = (Collection.objects.get(name=name) for name in STORED)
    assert not any(map(extra_of, archive.classes.all()))
    assert list(shop.fields.values_list("type", "is_title", "public")) == [
        ("text", True, False),
        ("money", False, False),
    ]
    assert sorted(shop.fields.get(name="Price").values.values_list("number", flat=True)) == [45.5, 1299]
