import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from recognition.management.base import NEEDS_A_PERSON, REPAIRABLE, UpkeepCommand, printable, progress_bar
from recognition.text import counted
from recognition.upkeep import integrity


class Command(UpkeepCommand):
    help = (
        "Check the database, files and models. The site may be running. Exits with 0 if all is sound, "
        f"{REPAIRABLE} if --repair can mend it all, and {NEEDS_A_PERSON} if it cannot."
    )
    uses_vision = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--repair", action="store_true", help="mend what can be mended; no image is ever deleted")
        add("--from", dest="source", type=Path, metavar="PATH", help="a backup or folder with lost originals")
        add("--quick", action="store_true", help="see that pictures are there, without reading them")

    def handle(self, *args: Any, **options: Any) -> None:
        source = options["source"]
        if source and not (options["repair"] and source.exists()):
            raise CommandError("--from needs --repair, and a backup or folder that exists.")
        with progress_bar(" images") as on_progress:
            if options["repair"]:
                result = integrity.repair(options["quick"], source, on_progress)
            else:
                result = integrity.CheckResult(integrity.check(options["quick"], on_progress))
        for finding in result.repaired:
            self.stdout.write(f"Repaired: {printable(finding.text)}")
        for finding in result.remaining:
            lead = "--repair: " if finding.repair else ""
            self.stdout.write(f"{printable(finding.text)}\n    {lead}{printable(finding.remedy)}")
        if not result.remaining:
            self.stdout.write("The database, files and models are sound.")
            return
        repairable = sum(finding.repair is not None for finding in result.remaining)
        self.stdout.write(
            f"{counted(len(result.remaining), 'fault')}, of which --repair can mend {repairable:,}."
        )
        sys.exit(REPAIRABLE if repairable == len(result.remaining) else NEEDS_A_PERSON)
