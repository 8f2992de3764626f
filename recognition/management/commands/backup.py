import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from django.template.defaultfilters import filesizeformat

from recognition.management.base import NEEDS_A_PERSON, UpkeepCommand, contents, progress_bar
from recognition.text import counted
from recognition.upkeep import backup
from recognition.upkeep.backup import readable_database


class Command(UpkeepCommand):
    help = "Write the whole site to one file, which holds its secret key too. The site may be running."
    migrates = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "target", type=Path, help="a new .tar file, or a folder for one named by its time"
        )
        parser.add_argument("--keep", type=int, metavar="N", help="then delete all but the folder's newest N")

    def handle(self, *args: Any, **options: Any) -> None:
        target, keep = options["target"], options["keep"]
        if keep is not None and (keep < 1 or not target.is_dir()):
            raise CommandError("--keep takes 1 or more, and needs a folder that exists as the target.")
        with readable_database(target if target.is_dir() else target.parent), progress_bar() as on_progress:
            written = backup.write(target, on_progress)
        size = filesizeformat(written.path.stat().st_size)
        self.stdout.write(f"Wrote {contents(written.header)} to {written.path}: {size}.")
        self.say_what_is_in_place(written.header, "Their files are not in the backup: copy those yourself.")
        if written.faulty:
            faulty = counted(len(written.faulty), "original")
            self.stderr.write(
                f"Missing or damaged in the site, and so in this backup: {faulty}. "
                "No older backup was deleted. Run check_data."
            )
            sys.exit(NEEDS_A_PERSON)
        for path in backup.keep_newest(target, keep) if keep else []:
            self.stdout.write(f"Deleted {path}.")
