"""Moves the columns that each image kept to records: a product's row to its class, the rest to the image."""

import json
from collections import defaultdict
from itertools import batched
from typing import Any

from django.db import migrations

from recognition.records import guessing, writing
from recognition.sources.product_list import VIEW

Rows = dict[int, dict[str, str]]


def product_rows(images: list[Any], rows: Rows, class_ids: dict[str, int]) -> dict[int, list[int]]:
    """If the photos are named after products, each product's photos, whatever class they are in by now."""
    named = defaultdict(list)
    for image in images:
        stem = image.name.rpartition(".")[0].casefold()
        if class_id := class_ids.get(stem) or class_ids.get(VIEW.sub("", stem)):
            named[class_id].append(image)
    # Photos with such a name and no row show that the rows are not the product's.
    listed = {
        pk: each for pk, each in named.items() if 2 * sum(image.pk in rows for image in each) >= len(each)
    }
    at_home = sum(image.pk in rows and image.image_class_id == pk for pk in listed for image in listed[pk])
    if 2 * at_home < len(rows):
        return {}
    ids = {pk: [image.pk for image in each if image.pk in rows] for pk, each in listed.items()}
    # A photo in the trash missed the newer lists.
    live = {image.pk for image in images if not image.trashed_at}
    return {class_id: [pk for pk in each if pk in live] or each for class_id, each in ids.items()}


def other_rows(images: list[Any], rows: Rows, products: dict[int, list[int]]) -> dict[int, list[int]]:
    """The other classes whose imported images all have a row. A photo with no path came from a search."""
    taken, members = {pk for ids in products.values() for pk in ids}, defaultdict(list)
    for image in images:
        if image.pk not in taken and (image.pk in rows or (image.path and not image.trashed_at)):
            members[image.image_class_id].append(image.pk)
    return {pk: ids for pk, ids in members.items() if pk and pk not in products and set(ids) <= rows.keys()}


def lift(rows: Rows, members: dict[int, list[int]], columns: set[str]) -> Rows:
    """Takes from the images' rows, for their classes, the cells of these columns that they agree on."""
    lifted = {}
    for class_id, ids in members.items():
        shared = columns & guessing.shared_columns([[rows[pk] for pk in ids]])
        lifted[class_id] = {name: rows[ids[0]][name] for name in shared}
        for pk in ids:
            rows[pk] = {name: text for name, text in rows[pk].items() if name not in shared}
    return lifted


def convert(apps: Any, collection: Any) -> None:
    field_model, value_model = (apps.get_model("recognition", name) for name in ("RecordField", "FieldValue"))
    images = list(collection.images.order_by("pk").defer("fingerprint"))
    rows = {image.pk: row for image in images if (row := as_text(image.extra))}
    fields = {
        name: field_model(collection=collection, name=name, **guessing.settings(name, cells))
        for name, cells in writing.columns_of(rows.values()).items()
    }
    if title := guessing.title(name for name, field in fields.items() if field.type == "text"):
        fields[title].is_title = True
    field_model.objects.bulk_create(fields.values())

    class_ids = {name.casefold(): pk for name, pk in collection.classes.values_list("name", "pk")}
    products = product_rows(images, rows, class_ids)
    others = other_rows(images, rows, products)
    columns = (
        set(fields)
        if products
        else guessing.class_columns([[rows[pk] for pk in ids] for ids in others.values()])
    )
    class_rows = lift(rows, products | others, columns)
    for owner, owned in (("image_class_id", class_rows), ("image_id", rows)):
        for part in batched(owned.items(), 1000, strict=False):
            value_model.objects.bulk_create(
                value_model(field=fields[name], text=text, number=number, date=date, **{owner: pk})
                for pk, row in part
                for name, text in row.items()
                for number, date in [writing.parse(fields[name], text)]
            )


def as_text(extra: dict[str, Any]) -> dict[str, str]:
    texts = {name: value if isinstance(value, str) else json.dumps(value) for name, value in extra.items()}
    return {name[: writing.MAX_NAME]: text for name, text in texts.items() if text}


def upgrade(apps: Any, schema_editor: Any) -> None:
    for collection in apps.get_model("recognition", "Collection").objects.all():
        if collection.images.exclude(extra={}).exists():
            convert(apps, collection)
    if schema_editor.connection.vendor == "postgresql":
        # A restore migrates in one transaction, and a table with checks pending cannot be altered.
        schema_editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [("recognition", "0015_records")]
    operations = [migrations.RunPython(upgrade), migrations.RemoveField("image", "extra")]
