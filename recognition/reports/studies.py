"""The two papers' experiments, on a collection."""

from collections import defaultdict
from functools import cache, partial
from typing import Literal

from pydantic import BaseModel

from recognition.jobs import kinds
from recognition.jobs.kinds import JobError
from recognition.jobs.work import Work
from recognition.models.reports import Study
from recognition.pictures.picture import Picture
from recognition.reports import estimates, exams
from recognition.reports.estimates import Estimate
from recognition.reports.exams import Exam, Hall
from recognition.reports.job import version_of
from recognition.reports.questions import UNREADABLE
from recognition.vision import (
    DEPTH,
    HEAD,
    PUBLISHED,
    SHAPE,
    SHORTLIST,
    USING_ANSWERS,
    Extractor,
    Features,
    Forest,
    Progress,
    Query,
    Recognizer,
    SearchOptions,
    chance_within,
    learning_curves,
    part_of,
)

DEFAULT = "default"
SCHEMES = {
    "sift": "SIFT",
    "surf": "SURF",
    "fused": "SIFT ⊕ SURF",
    "cascade": "SIFT → SURF, as it really runs",
    USING_ANSWERS: "SIFT → SURF, using the answers",
}
SCORINGS = {
    "weighted_tfidf": "Weighted TF-IDF",
    "vocabulary_tree": "Vocabulary tree",
    "class_tfidf": "Class TF-IDF",
    "signatures": "Signatures (ours)",
}
LIMITS = exams.Limits(held_out=500, test_set=1000)


class TreeCell(BaseModel):
    scheme: str
    scoring: str
    top1: Estimate
    top6: Estimate


class TreeStudy(BaseModel):
    """`default` is a whole search, as users get it. `chance` is for the top six."""

    format: Literal[1] = 1
    method: str
    notes: list[str]
    shape: dict[str, int]
    classes: int
    chance: float
    cells: list[TreeCell]
    default: TreeCell

    def rows(self) -> list[tuple[str, list[TreeCell]]]:
        """Each scheme's title, and its cells in the order of `SCORINGS`."""
        rows = ((title, [c for c in self.cells if c.scheme == scheme]) for scheme, title in SCHEMES.items())
        return [(title, cells) for title, cells in rows if cells]


class CurvePoint(BaseModel):
    classifier: str
    images: int
    accuracy: float
    f_score: float


class CurveStudy(BaseModel):
    format: Literal[1] = 1
    words: int
    points: list[CurvePoint]


def figures_of(study: Study) -> TreeStudy | CurveStudy:
    return (TreeStudy if study.kind == Study.Kind.TREES else CurveStudy).model_validate(study.figures)


def run(work: Work[kinds.StudyArguments, kinds.StudyResult]) -> None:
    kind = work.arguments.kind
    progress = partial(work.progress, stage=kind.label)
    with version_of(work) as version, Hall(version) as hall:
        if kind == Study.Kind.TREES:
            figures: BaseModel = _trees(hall, work.arguments, progress)
        else:
            figures = _curves(hall, progress)
    with work.committing():
        version.collection.studies.filter(kind=kind).delete()
        study = Study.objects.create(
            collection=version.collection,
            version=version.collection.versions.filter(pk=version.pk).first(),
            kind=kind,
            figures=figures.model_dump(mode="json"),
        )
        work.save_result(kinds.StudyResult(study=study.pk))


def _curves(hall: Hall, progress: Progress) -> CurveStudy:
    settings = hall.model.settings
    surf = "surf" in settings.descriptors
    points = learning_curves(hall.corpus, settings.classifier, progress, settings.seed, surf)
    if not points:
        raise JobError("The curves need two classes or more, with at least three unrelated photos each.")
    return CurveStudy(words=settings.classifier.words, points=[CurvePoint(**p._asdict()) for p in points])


def _trees(hall: Hall, arguments: kinds.StudyArguments, progress: Progress) -> TreeStudy:
    if not set(HEAD) & set(hall.model.settings.descriptors):
        raise JobError(f"The table needs SIFT or SURF, and {hall.version} uses neither.")
    preparing = part_of(progress, 0, 0.4)
    exam = hall.exam(LIMITS, preparing, arguments.folder, arguments.held_out)
    if not exam.questions:
        raise JobError(exam.method)
    published = Forest.as_published(exam.corpus, hall.model.settings, part_of(progress, 0.4, 0.6))
    return _table(exam, published, part_of(progress, 0.6, 1))


def _table(exam: Exam, published: Forest, progress: Progress) -> TreeStudy:
    sizes = exam.class_sizes
    ranks, truths, groups = defaultdict(list), [], []
    for done, question in enumerate(exam.questions):
        progress(done / len(exam.questions))
        if question.truth is None or question.truth not in sizes:
            continue
        try:
            picture = question.read()
        except UNREADABLE:
            continue
        for key, rank in _ranks(picture, question.truth, published, exam.recognizer).items():
            ranks[key].append(rank)
        truths.append(question.truth)
        groups.append(question.group)
    if not truths:
        raise JobError("None of the test images could be read.")

    def cell(scheme: str, scoring: str) -> TreeCell:
        top1, top6 = (
            estimates.mean([r <= top for r in ranks[scheme, scoring]], groups) for top in (1, SHORTLIST)
        )
        assert top1 and top6
        return TreeCell(scheme=scheme, scoring=scoring, top1=top1, top6=top6)

    return TreeStudy(
        method=exam.method,
        notes=exam.notes,
        shape=SHAPE,
        classes=len(sizes),
        chance=chance_within(SHORTLIST, truths, sizes),
        cells=[cell(*key) for key in ranks if DEFAULT not in key],
        default=cell(DEFAULT, DEFAULT),
    )


def _ranks(picture: Picture, truth: int, published: Forest, ours: Recognizer) -> dict[tuple[str, str], int]:
    @cache
    def extract(extractor: Extractor) -> Features:
        return extractor.extract(picture)

    as_published, query = (Query(each.index_view, lambda: picture, extract) for each in (published, ours))
    signed = Forest([tree for tree in ours.model.trees if tree.name in HEAD], ours.index_view)
    ranks: dict[tuple[str, str], int] = {
        (scheme, scoring): rank
        for scoring in PUBLISHED
        for scheme, rank in published.ranks(as_published, truth, scoring)
    }
    ranks |= {(scheme, "signatures"): rank for scheme, rank in signed.ranks(query, truth, "signatures")}
    listed = [each.id for each in ours.answer(query, SearchOptions(top=SHORTLIST)).classes]
    return ranks | {(DEFAULT, DEFAULT): listed.index(truth) + 1 if truth in listed else DEPTH}
