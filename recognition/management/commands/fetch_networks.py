from typing import Any

from django.core.management import CommandError

from recognition.management.base import SiteCommand
from recognition.management.downloading import download
from recognition.vision.networks.weights import WEIGHTS, DownloadError


class Command(SiteCommand):
    help = "Download the pretrained networks' weights, unless they are here already."
    uses_vision = False
    migrates = False

    def handle(self, *args: Any, **options: Any) -> None:
        for weights in WEIGHTS.values():
            try:
                if not weights.find():
                    download(weights)
            except DownloadError as error:
                raise CommandError(f"{weights.title} was not downloaded. {error}") from error
            self.stdout.write(f"{weights.title}: {weights.find()}")
