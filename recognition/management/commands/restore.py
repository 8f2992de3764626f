from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.utils import timezone

from recognition.management.base import UpkeepCommand, contents, printable, progress_bar
from recognition.upkeep import archive, restore


class Command(UpkeepCommand):
    help = "Verify a backup, then make it this site's data. The site must be stopped."
    migrates = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("backup", type=Path, help="a file that `backup` wrote")
        add("--replace", action="store_true", help="lose the data that this site holds")
        add("--verify", action="store_true", help="only verify the backup, and change nothing")
        add("--skip-damaged", action="store_true", help="leave out pictures and model files that are damaged")

    def handle(self, *args: Any, **options: Any) -> None:
        path = options["backup"]
        header, size = archive.read_header(path), path.stat().st_size
        held = f"{contents(header)}, as of {timezone.localtime(header.created_at):%Y-%m-%d %H:%M %Z}"
        if options["verify"]:
            with progress_bar(total=size) as on_progress:
                restore.verify(path, on_progress=on_progress)
            self.stdout.write(f"{path} is whole. It holds {held}.")
            return
        with progress_bar(total=2 * size) as on_progress:
            skipped = restore.restore(path, options["replace"], options["skip_damaged"], on_progress)
        self.stdout.write(f"Restored {held}, to {settings.DATA_DIR}.")
        self.say_what_is_in_place(
            header, "They are found by searches, and shown if their paths are as before."
        )
        for name in skipped:
            self.stderr.write(f"Left out {printable(name)}, which is damaged. Run check_data --repair.")
        if restore.key_is_overridden():
            key = settings.DATA_DIR / "secret-key"
            self.stderr.write(f"To keep everyone logged in, set TREESIGHT_SECRET_KEY to the text of {key}.")
