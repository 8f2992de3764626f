"""The job that makes a report."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from recognition.jobs import kinds
from recognition.jobs.kinds import JobError
from recognition.jobs.work import Work
from recognition.models import ModelVersion
from recognition.models.reports import Report
from recognition.reports import advice, figures, headlines, splits
from recognition.reports.findings import Findings, KnownQuery, UnknownQuery
from recognition.reports.queries import UNREADABLE, LabelledQuery
from recognition.reports.splits import Evaluator, Split
from recognition.storage import features
from recognition.vision import (
    ModelError,
    Progress,
    QueryScorer,
    TrainingError,
    part_of,
    seeded_hash,
    without_classes,
)

KEPT_PER_VERSION = 5
LOOK_UP_SECONDS = 2
FEW_UNKNOWN = 20
LEFT_OUT_SHARE = 0.25


class Superseded(Exception):
    pass


def run(work: Work[kinds.ReportArguments, kinds.ReportResult]) -> None:
    try:
        with version_of(work) as version, Evaluator(version) as evaluator:
            ReportBuilder(work, evaluator).report()
    except Superseded:
        work.log("Skipped: there is a newer version, or a report already.")


@contextmanager
def version_of(work: Work) -> Iterator[ModelVersion]:
    """The version that a job is about, with the failures of measuring it put in plain words."""
    versions = ModelVersion.objects.filter(pk=work.arguments.version)
    if _is_needless(work):
        raise Superseded
    try:
        if version := versions.select_related("collection").first():
            yield version
            return
    except (TrainingError, ModelError, *features.UNREADABLE) as error:
        raise JobError(str(error)) from error
    raise JobError("That version has been deleted.")


def _is_needless(work: Work) -> bool:
    """An automatic report matters only for the version in use and for the newest one."""
    if work.arguments.thorough:
        return False
    pk, versions = work.arguments.version, ModelVersion.objects.filter(collection=work.job.collection)
    wanted = versions.values_list("pk", "collection__active_version").first() or ()
    return pk not in wanted or headlines.standing_reports().filter(version=pk).exists()


class ReportBuilder:
    def __init__(self, work: Work, evaluator: Evaluator) -> None:
        self.work, self.evaluator = work, evaluator
        self.thorough: bool = work.arguments.thorough
        self.limits = splits.THOROUGH if self.thorough else splits.SHORT
        self._next_look = 0.0

    def report(self) -> None:
        evaluator, arguments = self.evaluator, self.work.arguments
        preparing = self._stage("Preparing the test", 0, 0.45)
        split = evaluator.split(self.limits, preparing, arguments.folder, arguments.held_out)
        findings = Findings(
            names=dict(evaluator.collection.classes.values_list("pk", "name")),
            stages=split.recognizer.model.summary["stages"],
            method=split.method,
            notes=split.notes,
        )
        if split.queries:
            self._test(split, findings)
        checking = self._stage("Checking the labels", 0.85, 1)
        findings.advice = advice.advise(evaluator.recognizer, evaluator.corpus, self.limits.labels, checking)
        self._save(split, findings)

    def _stage(self, title: str, start: float, stop: float) -> Progress:
        def progress(share: float) -> None:
            self.work.progress(share, title)
            if time.monotonic() >= self._next_look:
                self._next_look = time.monotonic() + LOOK_UP_SECONDS
                if _is_needless(self.work):
                    raise Superseded

        return part_of(progress, start, stop)

    def _test(self, split: Split, findings: Findings) -> None:
        scorer = QueryScorer(split.recognizer, self.evaluator.collection.threshold)
        findings.sizes, findings.images = dict(scorer.sizes), scorer.images
        progress, unreadable = self._stage("Searching with the test images", 0.45, 0.7), []
        for done, query in enumerate(split.queries):
            progress(done / len(split.queries))
            try:
                _score(scorer, query, findings)
            except UNREADABLE:
                unreadable.append(query.name)
        if unreadable:
            findings.notes.append(splits.unreadable_note(unreadable))
        self._add_unknown_queries(split, findings)

    def _add_unknown_queries(self, split: Split, findings: Findings) -> None:
        """Real pictures of unknown things say most. Where they are few, known things are made unknown."""
        methods = ["Test images of the background, or of classes that the collection lacks."]
        methods = methods if findings.unknown else []
        if len(findings.unknown) < FEW_UNKNOWN:
            predictions = ((each.group, each.result.with_class_hidden) for each in findings.known)
            if hidden := [UnknownQuery(group, prediction) for group, prediction in predictions if prediction]:
                findings.unknown += hidden
                methods.append("Each test image was searched again with its whole class hidden.")
            elif self.thorough and len(findings.sizes) > 2 and split.source != Report.Source.FOLDER:
                findings.unknown += self._of_classes_left_out(split, list(findings.sizes))
                methods.append(
                    "One more model learned without a quarter of the classes, and was shown those."
                )
        findings.unknown_method = " ".join(methods)

    def _of_classes_left_out(self, split: Split, class_ids: Sequence[int]) -> list[UnknownQuery]:
        left_out = set(sorted(class_ids, key=seeded_hash)[: max(1, round(LEFT_OUT_SHARE * len(class_ids)))])
        rest = without_classes(split.corpus.examples, left_out)
        if not rest:
            return []
        progress = self._stage("Trying things that it does not know", 0.7, 0.85)
        scorer, unknown = QueryScorer(self.evaluator.train(rest, part_of(progress, 0, 0.9))), []
        everything = [each for each in self.evaluator.corpus.examples if each.class_id in left_out]
        learned = {each.group for each in rest}
        unseen = sorted(
            (e for e in everything if e.group not in learned), key=lambda e: seeded_hash(e.image_id)
        )
        for example in unseen[: splits.SHORT.held_out]:
            progress(0.9)
            unknown.append(
                UnknownQuery(example.group, scorer.predict(split.corpus.store.picture(example.image_id)))
            )
        return unknown

    def _save(self, split: Split, findings: Findings) -> None:
        version, top1 = self.evaluator.version, figures.top_k(1, findings.known)
        report = Report(
            collection=version.collection,
            version=version,
            job=self.work.job,
            source=split.source,
            thorough=self.thorough,
            queries=len(findings.known),
            findings=findings.model_dump(mode="json"),
        )
        if top1:
            report.top1, report.low, report.high = top1.value, top1.low, top1.high
        else:
            report.why_not = "None of the test images could be read." if split.queries else split.method
        with self.work.committing():
            if not ModelVersion.objects.filter(pk=version.pk).exists():
                raise JobError("That version has been deleted.")
            Report.objects.filter(job=self.work.job).delete()
            report.save()
            alike = version.reports.filter(source=report.source).values_list("pk", flat=True)
            Report.objects.filter(pk__in=list(alike[KEPT_PER_VERSION:])).delete()
            self.work.save_result(kinds.ReportResult(report=report.pk))


def _score(scorer: QueryScorer, query: LabelledQuery, findings: Findings) -> None:
    started = time.perf_counter()
    picture = query.read()
    decoding = time.perf_counter() - started
    if query.truth is None or query.truth not in scorer.sizes:
        findings.unknown.append(UnknownQuery(query.group, scorer.predict(picture)))
        return
    result = scorer.score(picture, query.truth, query.boxes)
    result = replace(
        result, seconds={"decode": decoding, **result.seconds}, total_seconds=decoding + result.total_seconds
    )
    findings.known.append(
        KnownQuery(query.name, query.image, query.truth, query.group, result, query.copy_of)
    )
