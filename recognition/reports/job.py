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
from recognition.reports import advising, exams, figures, headlines
from recognition.reports.exams import Exam, Hall
from recognition.reports.findings import Findings, Outcome, Stranger
from recognition.reports.questions import UNREADABLE, Question
from recognition.storage import features
from recognition.vision import Examiner, ModelError, Progress, TrainingError, lot, part_of, without_classes

KEPT_A_VERSION = 5
LOOK_UP_SECONDS = 2
FEW_STRANGERS = 20
STRANGE_SHARE = 0.25


class Superseded(Exception):
    pass


def run(work: Work[kinds.ReportArguments, kinds.ReportResult]) -> None:
    try:
        with version_of(work) as version, Hall(version) as hall:
            Run(work, hall).report()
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


class Run:
    def __init__(self, work: Work, hall: Hall) -> None:
        self.work, self.hall = work, hall
        self.thorough: bool = work.arguments.thorough
        self.limits = exams.THOROUGH if self.thorough else exams.SHORT
        self._next_look = 0.0

    def report(self) -> None:
        hall, arguments = self.hall, self.work.arguments
        preparing = self._stage("Preparing the test", 0, 0.45)
        exam = hall.exam(self.limits, preparing, arguments.folder, arguments.held_out)
        findings = Findings(
            names=dict(hall.collection.classes.values_list("pk", "name")),
            stages=exam.recognizer.model.summary["stages"],
            method=exam.method,
            notes=exam.notes,
        )
        if exam.questions:
            self._test(exam, findings)
        checking = self._stage("Checking the labels", 0.85, 1)
        findings.advice = advising.advise(hall.recognizer, hall.corpus, self.limits.labels, checking)
        self._save(exam, findings)

    def _stage(self, title: str, start: float, stop: float) -> Progress:
        def progress(share: float) -> None:
            self.work.progress(share, title)
            if time.monotonic() >= self._next_look:
                self._next_look = time.monotonic() + LOOK_UP_SECONDS
                if _is_needless(self.work):
                    raise Superseded

        return part_of(progress, start, stop)

    def _test(self, exam: Exam, findings: Findings) -> None:
        examiner = Examiner(exam.recognizer, self.hall.collection.threshold)
        findings.sizes, findings.images = dict(examiner.sizes), examiner.images
        progress, unreadable = self._stage("Searching with the test images", 0.45, 0.7), []
        for done, question in enumerate(exam.questions):
            progress(done / len(exam.questions))
            try:
                _ask(examiner, question, findings)
            except UNREADABLE:
                unreadable.append(question.name)
        if unreadable:
            findings.notes.append(exams.unreadable_note(unreadable))
        self._find_strangers(exam, findings)

    def _find_strangers(self, exam: Exam, findings: Findings) -> None:
        """Real pictures of unknown things say most. Where they are few, known things are made unknown."""
        methods = ["Test images of the background, or of classes that the collection lacks."]
        methods = methods if findings.strangers else []
        if len(findings.strangers) < FEW_STRANGERS:
            replies = ((each.group, each.marks.if_unknown) for each in findings.outcomes)
            if hidden := [Stranger(group, reply) for group, reply in replies if reply]:
                findings.strangers += hidden
                methods.append("Each test image was searched again with its whole class hidden.")
            elif self.thorough and len(findings.sizes) > 2 and exam.source != Report.Source.FOLDER:
                findings.strangers += self._of_classes_left_out(exam, list(findings.sizes))
                methods.append(
                    "One more model learned without a quarter of the classes, and was shown those."
                )
        findings.stranger_method = " ".join(methods)

    def _of_classes_left_out(self, exam: Exam, class_ids: Sequence[int]) -> list[Stranger]:
        left_out = set(sorted(class_ids, key=lot)[: max(1, round(STRANGE_SHARE * len(class_ids)))])
        rest = without_classes(exam.corpus.examples, left_out)
        if not rest:
            return []
        progress = self._stage("Trying things that it does not know", 0.7, 0.85)
        examiner, strangers = Examiner(self.hall.train(rest, part_of(progress, 0, 0.9))), []
        everything = [each for each in self.hall.corpus.examples if each.class_id in left_out]
        learned = {each.group for each in rest}
        unseen = sorted((e for e in everything if e.group not in learned), key=lambda e: lot(e.image_id))
        for example in unseen[: exams.SHORT.held_out]:
            progress(0.9)
            strangers.append(
                Stranger(example.group, examiner.reply(exam.corpus.store.picture(example.image_id)))
            )
        return strangers

    def _save(self, exam: Exam, findings: Findings) -> None:
        version, top1 = self.hall.version, figures.within(1, findings.outcomes)
        report = Report(
            collection=version.collection,
            version=version,
            job=self.work.job,
            source=exam.source,
            thorough=self.thorough,
            queries=len(findings.outcomes),
            findings=findings.model_dump(mode="json"),
        )
        if top1:
            report.top1, report.low, report.high = top1.value, top1.low, top1.high
        else:
            report.why_not = "None of the test images could be read." if exam.questions else exam.method
        with self.work.committing():
            if not ModelVersion.objects.filter(pk=version.pk).exists():
                raise JobError("That version has been deleted.")
            Report.objects.filter(job=self.work.job).delete()
            report.save()
            alike = version.reports.filter(source=report.source).values_list("pk", flat=True)
            Report.objects.filter(pk__in=list(alike[KEPT_A_VERSION:])).delete()
            self.work.save_result(kinds.ReportResult(report=report.pk))


def _ask(examiner: Examiner, question: Question, findings: Findings) -> None:
    started = time.perf_counter()
    picture = question.read()
    decoding = time.perf_counter() - started
    if question.truth is None or question.truth not in examiner.sizes:
        findings.strangers.append(Stranger(question.group, examiner.reply(picture)))
        return
    marks = examiner.mark(picture, question.truth, question.boxes)
    marks = replace(
        marks, seconds={"decode": decoding, **marks.seconds}, total_seconds=decoding + marks.total_seconds
    )
    findings.outcomes.append(
        Outcome(question.name, question.image, question.truth, question.group, marks, question.copy_of)
    )
