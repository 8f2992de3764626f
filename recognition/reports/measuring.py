"""Runs a report's searches, and collects their results."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from recognition.pictures.picture import Picture
from recognition.pictures.usability import defect
from recognition.reports import advice, caveats, queries, splits
from recognition.reports.findings import BoxedQuery, Findings, KnownQuery, UnknownQuery
from recognition.reports.queries import UNREADABLE, LabelledQuery
from recognition.reports.splits import Evaluator, Limits, Split
from recognition.text import counted
from recognition.vision import (
    CrossValidator,
    Example,
    HeldOutImage,
    LabelCheck,
    Prediction,
    Progress,
    QueryResult,
    QueryScorer,
    part_of,
    seeded_hash,
)

ENOUGH_UNKNOWN = 20
TIMED_SEARCHES = 12
MAX_BOXED = 200


class Measurement:
    """`stage` makes a step's progress from its title, and its start and stop in the whole."""

    def __init__(
        self, evaluator: Evaluator, limits: Limits, stage: Callable[[str, float, float], Progress]
    ) -> None:
        self.evaluator, self.limits, self.stage = evaluator, limits, stage
        self.threshold = evaluator.collection.threshold
        recognizer = evaluator.recognizer
        self.findings = Findings(
            names=dict(evaluator.corpus.class_names),
            sizes=dict(QueryScorer(recognizer).class_sizes()),
            images=sum(
                each.class_id is None or each.class_id != recognizer.background_class
                for each in evaluator.corpus.examples
            ),
            stages=recognizer.model.summary["stages"],
        )
        self.unreadable: list[str] = []

    def test_with(self, split: Split) -> None:
        """Searches with a test set or a folder."""
        findings, scorer = self.findings, QueryScorer(split.recognizer, self.threshold)
        progress = self.stage("Searching with the test images", 0.05, 0.5)
        findings.notes += split.notes
        model = split.recognizer.model
        can_hide_classes = not (model.classifier or model.detector) and len(findings.sizes) > 1
        real = sum(each.truth is not None and each.truth not in findings.sizes for each in split.queries)
        for done, query in enumerate(split.queries):
            progress(done / len(split.queries))
            started = time.perf_counter()
            if picture := self._read(query):
                decoding = time.perf_counter() - started
                self._search(scorer, query, picture, decoding, can_hide_classes and real < ENOUGH_UNKNOWN)
        if findings.known:
            findings.source, findings.method = split.source, split.method
        if findings.boxed:
            findings.box_source, findings.box_method = split.source, split.method
        if findings.unknown:
            findings.unknown_source = split.source

    def _read(self, query: LabelledQuery) -> Picture | None:
        try:
            return query.read()
        except UNREADABLE:
            self.unreadable.append(query.name)
            return None

    def _search(
        self, scorer: QueryScorer, query: LabelledQuery, picture: Picture, decoding: float, simulate: bool
    ) -> None:
        findings, asked, usable = self.findings, scorer.query(picture), not defect(picture)
        if query.truth is not None and query.truth in findings.sizes:
            result = _with_decoding(scorer.score(asked, query.truth), decoding) if usable else QueryResult()
            findings.known.append(
                KnownQuery(query.name, query.image, query.truth, query.group, result, query.copy_of)
            )
            if simulate and usable:
                hidden = scorer.predict_with_class_hidden(asked, query.truth)
                findings.simulated.append(UnknownQuery(query.truth, hidden, query.name, query.image))
        elif query.truth is not None:
            prediction = scorer.predict(asked) if usable else Prediction()
            findings.unknown.append(UnknownQuery(query.group, prediction, query.name, query.image))
        # A search never outlines the background.
        if boxes := [box for box in query.boxes if box.class_id != scorer.recognizer.background_class]:
            result_of_boxes = scorer.score_boxes(asked, boxes, query.read)
            findings.boxed.append(BoxedQuery(query.name, query.image, query.group, result_of_boxes))

    def cross_validate(self) -> None:
        """Audits the labels. The same searches give whichever figures no test set has given."""
        findings, corpus = self.findings, self.evaluator.corpus
        validator = self.evaluator.cross_validator()
        progress = self.stage("Cross-validating", 0.5 if findings.known else 0.05, 0.9)
        labelled = [each for each in corpus.examples if each.class_id is not None]
        testable = _sample(validator.testable(), self.limits.held_out)
        named = [each for each in testable if each.class_id in findings.sizes]
        # A report on a folder speaks of that folder alone.
        has_figures = findings.known or findings.source == splits.Source.FOLDER
        scored = testable if named and not has_figures else []
        simulate = (
            not findings.simulated and len(findings.unknown) < ENOUGH_UNKNOWN and len(findings.sizes) > 1
        )
        simulated = set(named[: self.limits.simulated] if simulate else [])
        timed = set(named[:TIMED_SEARCHES])
        audited, to_score = (
            list(dict.fromkeys([*testable, *_sample(labelled, self.limits.labels)])),
            set(scored),
        )
        as_queries = dict(zip(testable, queries.of_examples(testable, corpus), strict=True))
        checks: list[LabelCheck] = []
        checked, lacks_unknown = 0, not findings.unknown
        for done, image in enumerate(validator.held_out(audited)):
            progress(done / len(audited))
            example, result = image.example, None
            with suppress(*UNREADABLE):
                if example in to_score and image.label in findings.sizes:
                    result = image.score(timed=example in timed)
                    name = as_queries[example].name
                    findings.known.append(
                        KnownQuery(name, example.image_id, image.label, example.group, result)
                    )
                elif example in to_score and lacks_unknown:
                    name = as_queries[example].name
                    findings.unknown.append(
                        UnknownQuery(example.group, image.predict(), name, example.image_id)
                    )
                if example in simulated:
                    hidden, name = image.predict_with_class_hidden(), as_queries[example].name
                    findings.simulated.append(UnknownQuery(image.label, hidden, name, example.image_id))
                checks += filter(None, [_check_label(image, result)])
                checked += 1
        findings.advice = advice.advise(checks, checked, len(labelled), corpus, validator)
        if scored and findings.known:
            self._describe_cross_validation(validator, len(labelled))
        elif findings.source == splits.Source.FOLDER and not findings.known:
            findings.method = "No readable image of the folder is labelled with a class of the collection."
        elif not findings.known:
            has_labels = any(each.class_id in findings.sizes for each in labelled)
            findings.method = splits.NO_SECOND_PHOTO if has_labels else splits.NO_LABELS

    def _describe_cross_validation(self, validator: CrossValidator, labelled: int) -> None:
        findings, tested = self.findings, len(self.findings.known)
        findings.known.sort(key=lambda each: each.image or 0)
        findings.source = splits.Source.HELD_OUT
        which = f"all {tested:,}" if tested == labelled else f"{tested:,} of the {labelled:,}"
        findings.method = (
            f"Cross-validation: {self.evaluator.version} searched with {which} labelled images, each with "
            "itself, its copies and its group hidden."
        )
        if count := self.evaluator.collection.images.searchable().filter(unconfirmed=True).count():
            findings.notes.append(f"Left out {counted(count, 'image')} that the model labelled itself.")
        findings.caveats = caveats.of_cross_validation(findings, validator)

    def test_boxes(self) -> None:
        """A detector remembers its training boxes, so this takes a second model that has not seen some."""
        progress = self.stage("Testing the boxes", 0.9, 1)
        split = self.evaluator.retrained(MAX_BOXED, part_of(progress, 0, 0.8), boxed_only=True)
        scorer = QueryScorer(split.recognizer, self.threshold)
        for done, query in enumerate(split.queries):
            progress(0.8 + 0.2 * done / len(split.queries))
            if picture := self._read(query):
                self._search(scorer, replace(query, truth=None), picture, 0, simulate=False)
        self.findings.box_method = split.method if split.queries else ""

    def finish(self) -> Findings:
        if self.unreadable:
            self.findings.notes.append(splits.unreadable_note(self.unreadable))
        return self.findings


def _sample(examples: Sequence[Example], limit: int | None) -> list[Example]:
    return sorted(examples, key=lambda each: seeded_hash(each.image_id))[:limit]


def _with_decoding(result: QueryResult, decoding: float) -> QueryResult:
    return replace(
        result, seconds={"decode": decoding, **result.seconds}, total_seconds=decoding + result.total_seconds
    )


def _check_label(image: HeldOutImage, result: QueryResult | None) -> LabelCheck | None:
    """A right answer spares the audit its own search."""
    if result and result.rank == 1 and result.prediction.nameable and result.prediction.nearest:
        sure, nearest = result.prediction.confidence, result.prediction.nearest
        return LabelCheck(image.example.image_id, image.label, image.label, sure, 0.0, nearest)
    return image.check_label()
