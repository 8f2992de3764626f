"""The job that makes a report."""

import time

from recognition.errors import UserError
from recognition.jobs import kinds
from recognition.jobs.work import Work
from recognition.models import ModelVersion
from recognition.models.reports import Report, Source
from recognition.reports import figures, runs, splits
from recognition.reports.findings import Findings
from recognition.reports.measuring import Measurement
from recognition.reports.splits import Evaluator
from recognition.vision import Progress, part_of

KEPT_PER_VERSION = 5
LOOK_UP_SECONDS = 2


class Superseded(Exception):
    pass


def run(work: Work[kinds.ReportArguments, kinds.ReportResult]) -> None:
    try:
        with Evaluator(version_of(work)) as evaluator:
            ReportBuilder(work, evaluator).report()
    except Superseded:
        work.log("Skipped: there is a newer version, or a report already.")


def version_of(work: Work) -> ModelVersion:
    versions = ModelVersion.objects.filter(pk=work.arguments.version)
    if _is_needless(work):
        raise Superseded
    if version := versions.select_related("collection").first():
        return version
    raise UserError("That version has been deleted.")


def _is_needless(work: Work) -> bool:
    """An automatic report matters only for the version in use and for the newest one."""
    if work.arguments.thorough or work.arguments.again:
        return False
    pk, versions = work.arguments.version, ModelVersion.objects.filter(collection=work.job.collection)
    wanted = versions.values_list("pk", "collection__active_version").first() or ()
    return pk not in wanted or runs.has_current_report(pk, work.job.collection)


class ReportBuilder:
    def __init__(self, work: Work, evaluator: Evaluator) -> None:
        self.work, self.evaluator = work, evaluator
        self._next_look = 0.0

    def report(self) -> None:
        evaluator, arguments = self.evaluator, self.work.arguments
        limits = splits.THOROUGH if arguments.thorough else splits.SHORT
        measurement = Measurement(evaluator, limits, self._stage)
        findings = measurement.findings
        findings.test_set = runs.digest_of_test_set(evaluator.collection)
        if not arguments.held_out:
            preparing = self._stage("Preparing the test", 0, 0.05)
            measurement.test_with(evaluator.supplied(limits.test_set, preparing, arguments.folder))
        if arguments.folder:
            findings.source = Source.FOLDER
        measurement.cross_validate()
        if arguments.thorough and not arguments.folder and not findings.boxed and evaluator.has_boxes:
            measurement.test_boxes()
        self._save(measurement.finish())

    def _stage(self, title: str, start: float, stop: float) -> Progress:
        def progress(share: float) -> None:
            self.work.progress(share, title)
            if time.monotonic() >= self._next_look:
                self._next_look = time.monotonic() + LOOK_UP_SECONDS
                if _is_needless(self.work):
                    raise Superseded

        return part_of(progress, start, stop)

    def _save(self, findings: Findings) -> None:
        version, top1 = self.evaluator.version, figures.top_k(1, findings.known)
        report = Report(
            collection=version.collection,
            version=version,
            job=self.work.job,
            source=findings.source,
            thorough=self.work.arguments.thorough,
            queries=len(findings.known),
            findings=findings.model_dump(mode="json"),
        )
        if top1:
            report.top1, report.low, report.high = top1.value, top1.low, top1.high
        else:
            report.why_not = findings.method
        with self.work.committing():
            if not ModelVersion.objects.filter(pk=version.pk).exists():
                raise UserError("That version has been deleted.")
            Report.objects.filter(job=self.work.job).delete()
            report.save()
            alike = version.reports.filter(source=report.source).values_list("pk", flat=True)
            Report.objects.filter(pk__in=list(alike[KEPT_PER_VERSION:])).delete()
            self.work.save_result(kinds.ReportResult(report=report.pk))
