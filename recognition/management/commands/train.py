from argparse import ArgumentParser
from typing import Any

from django.template.defaultfilters import filesizeformat

from recognition.management import downloading
from recognition.management.base import SiteCommand, printable
from recognition.training import runs
from recognition.training.settings import networks_chosen


class Command(SiteCommand):
    help = "Train a collection in this process, and activate the new model."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("collection", help="the collection's name")

    def handle(self, *args: Any, **options: Any) -> None:
        collection = self.get_collection(options["collection"])
        if collection.images.searchable().exists():
            downloading.before_training(networks_chosen(collection.training_settings), self.stderr)
        job = self.run_job(runs.KIND, collection)
        version = collection.versions.get(number=job.result["version"])
        for line in job.log.splitlines():
            if "Left out" in line:
                self.stderr.write(printable(line.partition(" ")[2]))
        if version.held_back:
            self.stderr.write(version.held_back)
        state = "held back" if version.held_back else "active"
        self.stdout.write(
            f"{version} of “{collection}” is {state}: {version.image_count:,} images, "
            f"{version.class_count:,} classes, {filesizeformat(version.size)}, "
            f"{version.duration.total_seconds():.1f} s."
        )
