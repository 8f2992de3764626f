"""What all of Treesight's commands share."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.db import DatabaseError
from tqdm import tqdm

from recognition.errors import UserError
from recognition.jobs.inline import run_here
from recognition.jobs.kinds import JobKind, Payload
from recognition.models import Collection, Job, Role
from recognition.system import data_folder, machine
from recognition.system.database import migrate_if_needed
from recognition.system.outages import Outage
from recognition.text import counted
from recognition.upkeep.archive import Header, OnProgress

INTERRUPTED = 130
# 1 is a command that could not do its work, and 2 one that was wrongly called.
REPAIRABLE, NEEDS_A_PERSON = 3, 4


def printable(text: object) -> str:
    """A name must not be able to send the terminal a command."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", str(text))


def _owners(collection: Collection) -> str:
    names = collection.memberships.filter(role=Role.OWNER).values_list("user__username", flat=True)
    return printable(" and ".join(names) or "the admins")


class SiteCommand(BaseCommand):
    """Works on a new data folder, with no server running."""

    requires_system_checks = []
    suppressed_base_arguments = {
        "--force-color",
        "--no-color",
        "--pythonpath",
        "--settings",
        "--traceback",
        "--verbosity",
        "--version",
    }
    uses_vision = True
    migrates = True

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            if self.migrates:
                migrate_if_needed()
        except (DatabaseError, OSError) as error:
            data_folder.require_writable(settings.DATA_DIR)
            raise CommandError(f"The database cannot be opened: {error}") from error
        if self.uses_vision:
            from recognition.system import runtime

            runtime.prepare()
        try:
            return super().execute(*args, **options)
        except Outage as error:
            raise CommandError(f"{error} ({error.__cause__})") from error
        except UserError as error:
            raise CommandError(printable(error)) from error
        except KeyboardInterrupt:
            self.stderr.write("Stopped.")
            sys.exit(INTERRUPTED)

    def find_collection(self, name: str) -> Collection | None:
        """By its name, or as "id:12". Collections of different people may share a name."""
        if by_id := re.fullmatch(r"id:([0-9]{1,18})", name):
            if collection := Collection.objects.filter(pk=int(by_id[1])).first():
                return collection
            raise CommandError(f"No collection has the id {by_id[1]}.")
        named = list(Collection.objects.filter(name=name).order_by("pk"))
        if len(named) > 1:
            choices = ", ".join(f"id:{each.pk} (of {_owners(each)})" for each in named)
            raise CommandError(f"{len(named)} collections are named “{name}”. Give one of: {choices}.")
        return named[0] if named else None

    def get_collection(self, name: str) -> Collection:
        if collection := self.find_collection(name):
            return collection
        names = ", ".join(f"“{each}”" for each in Collection.objects.all()[:20])
        hint = f"There are: {names}." if names else "Make one with import_images."
        raise CommandError(f"There is no collection named “{name}”. {hint}")

    def run_job[A: Payload](
        self, kind: JobKind[A, Any], collection: Collection, arguments: A | None = None
    ) -> Job:
        job = run_here(kind, collection, arguments, show_progress=True, threads=machine.cores())
        if job.state != Job.State.DONE:
            raise CommandError(job.error or "It was cancelled.")
        return job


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
