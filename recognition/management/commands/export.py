import shutil
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from django.template.defaultfilters import filesizeformat

from recognition.importing import export
from recognition.jobs import kinds
from recognition.management.base import SiteCommand
from recognition.text import counted


class Command(SiteCommand):
    help = "Write a whole collection to a zip, which import_images reads back the same."
    uses_vision = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("collection", help="the collection's name")
        parser.add_argument("zip", type=Path, help="the file to write, which must not exist yet")

    def handle(self, *args: Any, **options: Any) -> None:
        collection, path = self.get_collection(options["collection"]), options["zip"]
        if path.suffix.lower() != ".zip":
            raise CommandError("The file's name must end in .zip.")
        try:
            target = path.open("xb")
        except OSError as error:
            raise CommandError(f"{path} cannot be written: {error.strerror}.") from error
        try:
            with target:
                job = self.run_job(kinds.EXPORT, collection)
                with export.open_export(job) as packed:
                    shutil.copyfileobj(packed, target)
        except BaseException:
            path.unlink()
            raise
        export.delete_export(job)
        result = kinds.EXPORT.result_of(job)
        self.stdout.write(
            f"Wrote {counted(result.images, 'image')} to {path}: {filesizeformat(result.size)}."
        )
