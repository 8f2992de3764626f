from argparse import ArgumentParser, BooleanOptionalAction
from typing import Any

from django.core.management import CommandError

from recognition.curation import fields
from recognition.management.base import SiteCommand, printable
from recognition.models import Collection, RecordField
from recognition.text import counted

SWITCHES = {
    "public": ("--public", "show it to people who are not members"),
    "is_title": ("--title", "name classes and images by it"),
    "is_barcode": ("--barcode", "match barcodes in photos against it"),
    "decimal_comma": ("--decimal-comma", "read 1,299 as a little over one"),
    "day_first": ("--day-first", "read 03/04/2026 as a day in April"),
}


class Command(SiteCommand):
    help = "List a collection's fields, or add, change or delete one."
    uses_vision = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("collection", help="the collection's name")
        parser.add_argument("field", nargs="?", help="the field to add, change or delete")
        action = parser.add_mutually_exclusive_group()
        action.add_argument("--add", action="store_true", help="add the field")
        action.add_argument("--delete", action="store_true", help="delete the field and its values")
        action.add_argument("--rename", dest="name", metavar="NAME", help="give the field another name")
        parser.add_argument("--type", choices=RecordField.Type.values, help="how its values are read")
        for setting, (flag, meaning) in SWITCHES.items():
            parser.add_argument(flag, dest=setting, action=BooleanOptionalAction, help=meaning)

    def handle(self, *args: Any, **options: Any) -> None:
        collection, name = self.get_collection(options["collection"]), options["field"]
        settings = {key: options[key] for key in ("name", "type", *SWITCHES) if options[key] is not None}
        if name is None and (settings or options["add"] or options["delete"]):
            raise CommandError("Name the field, after the collection.")
        if options["add"]:
            self._say(fields.add(collection, name, settings.get("type", RecordField.Type.TEXT)))
        if name is not None:
            field = fields.named(collection, name)
            if options["delete"]:
                self._say(fields.delete(field))
            elif any(getattr(field, key) != value for key, value in settings.items()):
                self._say(fields.update(field, **settings))
        self._list(collection)

    def _list(self, collection: Collection) -> None:
        rows = [vars(field) for field in fields.described(collection)]
        width = max((len(row["name"]) for row in rows), default=0)
        for row in rows:
            notes = ["public" if row["public"] else "private", counted(row["value_count"], "value")]
            notes += [note for note in ("title", "barcode") if row[f"is_{note}"]]
            notes += [f"{row['unread_count']:,} not read as {row['type']}"] if row["unread_count"] else []
            self._say(f"{row['name']:{width}}  {row['type']:6}  {', '.join(notes)}")
        if not rows:
            self._say(f"“{collection}” has no fields.")

    def _say(self, text: object) -> None:
        self.stdout.write(printable(text))
