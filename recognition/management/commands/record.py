import json
from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError
from django.db.models import QuerySet

from recognition import records
from recognition.curation import classes, fields
from recognition.management.base import SiteCommand, printable
from recognition.models import Image


class Command(SiteCommand):
    help = "Show or change the values of a class or an image."
    uses_vision = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("collection", help="the collection's name")
        parser.add_argument("name", help="the class's name")
        parser.add_argument("values", nargs="*", metavar="FIELD=VALUE", help="an empty value clears it")
        whose = parser.add_mutually_exclusive_group()
        whose.add_argument("--image", action="store_true", help="the name is an image's name or path")
        whose.add_argument("--cover", metavar="IMAGE", help="make the image with this name or path the cover")
        parser.add_argument("--json", action="store_true", help="print the values as one line of JSON")

    def handle(self, *args: Any, **options: Any) -> None:
        collection, name = self.get_collection(options["collection"]), options["name"]
        if not all("=" in each for each in options["values"]):
            raise CommandError("Give each value as FIELD=VALUE, such as Price=4.50.")
        pairs = (each.split("=", 1) for each in options["values"])
        texts = {fields.named(collection, field): text for field, text in pairs}
        owner = (
            _image(collection.images.live(), name) if options["image"] else classes.named(collection, name)
        )
        cover = options["cover"] and _image(
            collection.images.searchable().filter(image_class=owner.pk), options["cover"]
        )
        changes = [fields.set_values(owner, texts)] if texts else []
        if isinstance(owner, Image):
            values = records.of_image(owner)
        else:
            changes += [fields.set_cover(owner, cover.pk)] if cover else []
            values = records.of_classes([owner.pk])[owner.pk]
        for change in changes:
            self.stderr.write(printable(change), style_func=str)
        if options["json"]:
            self.stdout.write(json.dumps(records.as_extra(values)))
        else:
            for value in values:
                self.stdout.write(printable(f"{value.field}: {value}"))


def _image(images: QuerySet[Image], name: str) -> Image:
    found = list(images.filter(path=name)[:2] or images.filter(name=name)[:2])
    if len(found) != 1:
        raise CommandError(f"Several images are named “{name}”." if found else f"There is no image “{name}”.")
    return found[0]
