from argparse import ArgumentParser
from typing import Any

from django.template.defaultfilters import filesizeformat

from recognition.jobs import kinds
from recognition.management import downloading
from recognition.management.base import SiteCommand, printable
from recognition.training.settings import networks_chosen


class Command(SiteCommand):
    help = "Train a collection in this process, and activate the new model."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("collection", help="the collection's name")

    def handle(self, *args: Any, **options: Any) -> None:
        collection = self.get_collection(options["collection"])
        if collection.images.searchable().exists():
            downloading.before_training(networks_chosen(collection.training_settings), self.stderr)
        result = kinds.TRAIN.result_of(self.run_job(kinds.TRAIN, collection))
        version = collection.versions.get(folder=result.folder)
        for message in result.left_out.values():
            self.stderr.write(printable(message))
        if version.held_back:
            self.stderr.write(version.held_back)
        state = "held back" if version.held_back else "active"
        self.stdout.write(
            f"{version} of “{collection}” is {state}: {version.image_count:,} images, "
            f"{version.class_count:,} classes, {filesizeformat(version.size)}, "
            f"{version.duration.total_seconds():.1f} s."
        )
