"""What the commands that look after a site's data share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.management import CommandError
from django.db import DatabaseError
from tqdm import tqdm

from recognition.management.base import SiteCommand, printable
from recognition.text import counted
from recognition.upkeep.archive import Header, OnProgress

# 1 is a command that could not do its work, and 2 one that was wrongly called.
REPAIRABLE, NEEDS_A_PERSON = 3, 4


class UpkeepCommand(SiteCommand):
    uses_vision = False

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except OSError as error:
            raise CommandError(f"{error.filename or 'It failed'}: {error.strerror or error}.") from error
        except DatabaseError as error:
            raise CommandError(f"The database reports: {error}") from error

    def say_what_is_in_place(self, header: Header, advice: str) -> None:
        for name, count in header.in_place.items():
            images = counted(count, "image")
            self.stdout.write(f"“{printable(name)}” has {images} indexed in place. {advice}")


def contents(header: Header) -> str:
    return f"{counted(header.collections, 'collection')} and {counted(header.images, 'image')}"


@contextmanager
def progress_bar(unit: str = "B", total: int | None = None) -> Iterator[OnProgress]:
    with tqdm(total=total, unit=unit, unit_scale=True, leave=False, disable=None) as bar:
        yield bar.update
