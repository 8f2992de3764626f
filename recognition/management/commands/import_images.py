import shlex
import sys
from argparse import ArgumentParser
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from django.db.models import Exists, OuterRef

from recognition import access
from recognition.importing import (
    LAYOUTS,
    ImportOptions,
    ImportRefused,
    conflicts,
    folders,
    preview,
    resolve_conflicts,
    summary,
)
from recognition.importing.planning import ExistingImages, plan_for
from recognition.jobs import kinds
from recognition.management.base import SiteCommand, printable
from recognition.models import FileOutcome, Import
from recognition.sources.archives import OpenZips
from recognition.sources.options import Ambiguous, ImportQuestion
from recognition.sources.plan import Remark
from recognition.sources.planning import list_path
from recognition.spreadsheets import as_csv

SHOWN = 20


class Command(SiteCommand):
    help = "Import a folder or zip of images, making the collection if need be. It does not train."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("collection", help="the collection's name")
        add("path", type=Path, help="a folder, a zip or one image")
        layouts = " ".join(f"{name}: {meaning}." for name, meaning in LAYOUTS.items())
        add("--layout", choices=LAYOUTS, default="auto", help=f"where classes come from. {layouts}")
        add("--label", default="", metavar="CLASS", help="put every image in this class")
        add("--test", action="store_true", help="import as the collection's test set")
        add("--in-place", action="store_true", help="leave the files where they are; run it again to rescan")
        add(
            "--remove-missing",
            action="store_true",
            help="on a rescan, trash every image whose file is missing",
        )
        add("--key-column", default="", metavar="NAME", help="the table's column that names the images")
        add("--label-column", default="", metavar="NAME", help="the table's column that holds the classes")
        add("--zip-encoding", default="", metavar="NAME", help="of a zip's file names, such as cp850")
        add(
            "--table-encoding",
            default="",
            metavar="NAME",
            help="of a table that is not Unicode, such as cp1252",
        )
        add(
            "--dry-run",
            action="store_true",
            help="show the class, boxes and fields that each file would get, and import nothing",
        )
        add(
            "--conflicts",
            choices=["old", "new"],
            help="which class a picture keeps if it comes under another",
        )
        add("--account", type=Path, metavar="FILE", help="write what became of each file to this CSV")

    def handle(self, *args: Any, **options: Any) -> None:
        chosen = ImportOptions(**{name: options[name] for name in ImportOptions.model_fields})
        try:
            if options["dry_run"]:
                self._preview(options["collection"], options["path"], chosen, options["in_place"])
                return
            import_ = self._import(options["collection"], options["path"], chosen, options["in_place"])
        except Ambiguous as ambiguity:
            lines = [f"{ambiguity} Run it again with one of:", *_choices(ambiguity.question)]
            raise CommandError("\n".join(lines)) from None
        self._report(import_, options["account"])
        if options["conflicts"]:
            self._settle(import_, use_new_label=options["conflicts"] == "new")
        if import_.files.filter(outcome=FileOutcome.FAILED).exists():
            sys.exit(1)

    def _preview(self, name: str, path: Path, options: ImportOptions, in_place: bool) -> None:
        collection = self.find_collection(name)
        existing, files = ExistingImages(collection) if collection else None, list_path(path)
        with OpenZips(settings.DATA_DIR) as zips:
            plan = plan_for(existing, files, None if in_place else zips, options)
            self._say(_sample(preview.sample(entry)) for entry in plan.entries)
        self._say(_preview(preview.preview_of(plan, options, []), plan.remarks))
        self._say_alternatives(plan.doubts)

    def _settle(self, import_: Import, use_new_label: bool) -> None:
        """Also those that an earlier import raised, and this one met again."""
        met = import_.files.filter(
            outcome=FileOutcome.CONFLICT, image=OuterRef("image"), label=OuterRef("label")
        )
        if ids := list(conflicts(import_.collection).filter(Exists(met)).values_list("pk", flat=True)):
            self._say([resolve_conflicts(import_.collection, ids, use_new_label).summary])

    def _import(self, name: str, path: Path, options: ImportOptions, in_place: bool) -> Import:
        if not 0 < len(name.strip()) <= 200:
            raise CommandError("A collection's name has 1 to 200 characters.")
        existing = self.find_collection(name)
        collection = existing or access.create_collection(name, owner=None)
        try:
            import_ = folders.prepare(collection, path, options, in_place)
            job = self.run_job(kinds.IMPORT, collection, kinds.ImportArguments(import_id=import_.pk))
            import_.refresh_from_db()
            if import_.question:
                question = ImportQuestion.model_validate(import_.question)
                import_.delete()
                raise Ambiguous(question)
        except CommandError, ImportRefused:
            if not existing and not collection.images.exists():
                collection.delete()
            raise
        self._say(import_.notes)
        self._say_alternatives(kinds.IMPORT.result_of(job).doubts)
        return import_

    def _say_alternatives(self, doubts: Iterable[ImportQuestion]) -> None:
        for doubt in doubts:
            self._say([f"{doubt.text} The first of these was taken:", *_choices(doubt)])

    def _report(self, import_: Import, account: Path | None) -> None:
        for outcome in (FileOutcome.ADDED, FileOutcome.SKIPPED, FileOutcome.REMOVED, FileOutcome.CONFLICT):
            self._say(_details(import_, outcome))
        for line in _details(import_, FileOutcome.FAILED):
            self.stderr.write(printable(line))
        self._say([_headline(import_)])
        if account:
            try:
                _write_account(import_, account)
            except OSError as error:
                raise CommandError(f"{account} cannot be written: {error.strerror}.") from error

    def _say(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.stdout.write(printable(line))


def _headline(import_: Import) -> str:
    counts = {FileOutcome.ADDED.value: 0} | summary(import_)
    parts = (f"{count:,} {FileOutcome(outcome).label.lower()}" for outcome, count in counts.items())
    return f"Imported into “{import_.collection}”: {', '.join(parts)}."


def _details(import_: Import, outcome: str) -> Iterator[str]:
    files = import_.files.filter(outcome=outcome).exclude(reason="")
    for file in files[:SHOWN]:
        yield f"{file.get_outcome_display()}: {file.path}: {file.reason}"
    if (more := files.count() - SHOWN) > 0:
        yield f"… and {more:,} more. --account FILE lists them all."


def _choices(question: ImportQuestion) -> Iterator[str]:
    for choice in question.choices:
        example = f": {choice.example}" if choice.example else ""
        yield f"  {_flag(question.option)} {shlex.quote(choice.value)}  {choice.label}{example}"


def _sample(image: preview.Sample) -> str:
    sides = (image.size or (1, 1)) * 2
    boxes = [
        f"{box.label} {[round(at * side) for at, side in zip(box.corners, sides, strict=True)]}"
        for box in image.boxes
    ]
    facts = {
        "group": image.group,
        "test set": image.test and "yes",
        "boxes": "; ".join(boxes),
        "unreadable": image.fault,
    }
    told = "".join(f"  {name}: {value}" for name, value in (*facts.items(), *image.fields.items()) if value)
    return f"{image.path} → {image.label or '(no class)'}{told}"


def _preview(shown: preview.ImportPreview, remarks: list[Remark]) -> Iterator[str]:
    for remark in remarks:
        yield f"{FileOutcome(remark.outcome).label}: {remark.path}: {remark.reason}"
    yield from (*shown.notes, shown.summary)
    for setting in shown.settings:
        others = ", ".join(each.value for each in setting.choices[:SHOWN] if each.value != setting.value)
        taken = setting.value or "as the labels say"
        yield f"{setting.title}: {taken}. {_flag(setting.option)} also takes {others}."


def _flag(option: str) -> str:
    return "--" + option.replace("_", "-")


def _write_account(import_: Import, path: Path) -> None:
    rows = import_.files.values_list("path", "outcome", "label", "reason")
    path.write_bytes(as_csv([("file", "outcome", "class", "reason"), *rows]))
