from typing import Any

from django.core.management import CommandError

from recognition import networks
from recognition.management.base import SiteCommand
from recognition.management.downloading import download
from recognition.networks import fetching
from recognition.vision import WEIGHTS, DownloadError


class Command(SiteCommand):
    help = "Download the pretrained networks' weights, unless they are here already."
    uses_vision = False
    migrates = False

    def handle(self, *args: Any, **options: Any) -> None:
        if not networks.wanted():
            raise CommandError("TREESIGHT_LEARNED=0 forbids the download.")
        try:
            if names := networks.missing():
                download(names, self.stderr)
        except DownloadError as error:
            raise CommandError(f"No weights for {networks.titles(networks.missing())}. {error}") from error
        for weights in fetching.files(WEIGHTS):
            self.stdout.write(f"{weights.title}: {weights.find_file()}")
