import json
from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from recognition.errors import UserError
from recognition.jobs import kinds
from recognition.management import downloading, report_text
from recognition.management.base import SiteCommand, printable
from recognition.models import Collection, ModelVersion
from recognition.models.reports import Study
from recognition.reports import export, headlines, runs


class Command(SiteCommand):
    help = "Measure a collection's accuracy on images that the model has not seen, and say what to fix."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add, source = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
        add("collection", help="the collection's name")
        source("--queries", type=Path, metavar="DIR", help="test with this folder or zip, a folder per class")
        source("--held-out", action="store_true", help="cross-validate even if there is a test set")
        source(
            "--compare", type=int, metavar="N", help="measure version N on the same photos too, and compare"
        )
        add("--model", type=int, metavar="N", help="the version to measure (default: the active one)")
        add("--short", action="store_true", help="make the quicker report that follows a training")
        add("--study", choices=Study.Kind.values, help="run one of the papers' experiments instead")
        add("--json", action="store_true", help="print JSON")
        add("--csv", type=Path, metavar="DIR", help="also write each table to a CSV file in this folder")

    def handle(self, *args: Any, **options: Any) -> None:
        collection, folder = self.get_collection(options["collection"]), options["queries"]
        if folder and options["study"] == Study.Kind.CURVES:
            raise CommandError("The curves split the collection itself, so they take no --queries.")
        version = _version(collection, options["model"])
        if options["compare"] is not None:
            if options["study"] or options["csv"]:
                raise CommandError("--compare takes neither --study nor --csv.")
            self._compare(version, _version(collection, options["compare"]), options["json"])
            return
        # A study, or a test of the boxes, trains further models with this one's settings.
        downloading.before_training(version.settings["descriptors"], self.stderr)
        arguments = kinds.ReportArguments(
            version=version.pk,
            thorough=not options["short"],
            again=True,
            held_out=options["held_out"],
            folder=str(folder.resolve()) if folder else "",
        )
        if kind := options["study"]:
            job = self.run_job(kinds.STUDY, collection, kinds.StudyArguments(kind=kind, **dict(arguments)))
            study = collection.studies.get(pk=kinds.STUDY.result_of(job).study)
            content, tables = export.study_json(study), {kind: export.study_table(study)}
            lines = report_text.of_study(study)
        else:
            job = self.run_job(kinds.REPORT, collection, arguments)
            content = export.as_json(collection.reports.get(pk=kinds.REPORT.result_of(job).report))
            tables, lines = {name: content[name] for name in export.TABLES}, report_text.of_report(content)
        self.stdout.write(json.dumps(content) if options["json"] else "\n".join(map(printable, lines)))
        if options["csv"]:
            _write(tables, options["csv"])

    def _compare(self, first: ModelVersion, second: ModelVersion, as_json: bool) -> None:
        old, new = sorted([first, second], key=lambda version: version.number)
        for arguments in runs.comparison_arguments(old, new):
            self.run_job(kinds.REPORT, old.collection, arguments)
        if (found := headlines.compare(old, new)) is None:
            raise CommandError("No photo can test both versions. Add a test set.")
        content = {"old": old.number, "new": new.number, **asdict(found)}
        self.stdout.write(json.dumps(content) if as_json else report_text.of_comparison(old, new, found))


def _version(collection: Collection, number: int | None) -> ModelVersion:
    try:
        return runs.active_version(collection) if number is None else collection.versions.get(number=number)
    except UserError as error:
        raise CommandError(error) from error
    except ModelVersion.DoesNotExist as error:
        raise CommandError(f"“{collection}” has no version {number}.") from error


def _write(tables: dict[str, export.Rows], folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, rows in tables.items():
            (folder / f"{name}.csv").write_bytes(export.as_csv(rows))
    except OSError as error:
        raise CommandError(f"{folder} cannot be written: {error.strerror}.") from error
