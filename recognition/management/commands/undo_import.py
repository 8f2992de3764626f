from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from recognition import importing
from recognition.management.base import SiteCommand, printable
from recognition.models import Import


class Command(SiteCommand):
    help = "Undo an import: move the images that it added to the trash, and put back what it changed."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("collection", help="the collection's name")
        parser.add_argument(
            "number", type=int, nargs="?", help="the import's number; the default is the latest"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        imports = Import.objects.filter(collection=self.get_collection(options["collection"])).exclude(
            finished_at=None
        )
        import_ = (imports if options["number"] is None else imports.filter(pk=options["number"])).first()
        if import_ is None:
            raise CommandError("The collection has no such import.")
        self.stdout.write(printable(importing.undo(import_).summary))
