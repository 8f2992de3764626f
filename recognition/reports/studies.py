"""The two papers' experiments, on a collection."""

from collections import defaultdict
from functools import partial
from typing import Literal

from pydantic import BaseModel

from recognition.errors import UserError
from recognition.jobs import kinds
from recognition.jobs.work import Work
from recognition.models.reports import Study
from recognition.reports import estimates
from recognition.reports.estimates import Estimate
from recognition.reports.job import version_of
from recognition.reports.queries import UNREADABLE
from recognition.reports.splits import Evaluator
from recognition.vision import (
    REPORTED_TOP_K,
    Progress,
    TreeComparison,
    chance_top_k,
    learning_curves,
    part_of,
)

SCHEMES = {
    "sift": "SIFT",
    "surf": "SURF",
    "fused": "SIFT ⊕ SURF",
    "cascade": "SIFT → SURF, as it really runs",
    "cascade_using_answers": "SIFT → SURF, using the answers",
}
SCORINGS = {
    "weighted_tfidf": "Weighted TF-IDF",
    "vocabulary_tree": "Vocabulary tree",
    "class_tfidf": "Class TF-IDF",
    "signatures": "Signatures (ours)",
}
MAX_HELD_OUT, MAX_OF_TEST_SET = 500, 1000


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
    version = version_of(work)
    with Evaluator(version) as evaluator:
        if kind == Study.Kind.TREES:
            figures: BaseModel = _trees(evaluator, work.arguments, progress)
        else:
            figures = _curves(evaluator, progress)
    with work.committing():
        version.collection.studies.filter(kind=kind).delete()
        study = Study.objects.create(
            collection=version.collection,
            version=version.collection.versions.filter(pk=version.pk).first(),
            kind=kind,
            figures=figures.model_dump(mode="json"),
        )
        work.save_result(kinds.StudyResult(study=study.pk))


def _curves(evaluator: Evaluator, progress: Progress) -> CurveStudy:
    settings = evaluator.model.settings
    surf = "surf" in settings.descriptors
    points = learning_curves(evaluator.corpus, settings.classifier, progress, settings.seed, surf)
    if not points:
        raise UserError("The curves need two classes or more, with at least three unrelated photos each.")
    return CurveStudy(words=settings.classifier.words, points=[CurvePoint(**p._asdict()) for p in points])


def _trees(evaluator: Evaluator, arguments: kinds.StudyArguments, progress: Progress) -> TreeStudy:
    preparing = part_of(progress, 0, 0.4)
    split = evaluator.supplied(MAX_OF_TEST_SET, preparing, arguments.folder)
    sizes = split.class_sizes
    if arguments.held_out or not (arguments.folder or any(each.truth in sizes for each in split.queries)):
        split = evaluator.retrained(MAX_HELD_OUT, preparing)
    if not split.queries:
        raise UserError(split.method)
    comparison = TreeComparison(split.recognizer, split.corpus, part_of(progress, 0.4, 0.6))
    sizes = split.class_sizes
    ranks, truths, groups = defaultdict(list), [], []
    for done, query in enumerate(split.queries):
        progress(0.6 + 0.4 * done / len(split.queries))
        if query.truth is None or query.truth not in sizes:
            continue
        try:
            picture = query.read()
        except UNREADABLE:
            continue
        for key, rank in comparison.ranks(picture, query.truth):
            ranks[key].append(rank)
        truths.append(query.truth)
        groups.append(query.group)
    if not truths:
        raise UserError("None of the test images could be read.")

    def cell(scheme: str, scoring: str) -> TreeCell:
        top1, top6 = (
            estimates.mean([r <= top for r in ranks[scheme, scoring]], groups) for top in (1, REPORTED_TOP_K)
        )
        assert top1 and top6
        return TreeCell(scheme=scheme, scoring=scoring, top1=top1, top6=top6)

    return TreeStudy(
        method=split.method,
        notes=split.notes,
        shape=comparison.SHAPE,
        classes=len(sizes),
        chance=chance_top_k(REPORTED_TOP_K, truths, sizes),
        cells=[cell(*key) for key in ranks if key != comparison.DEFAULT_SEARCH],
        default=cell(*comparison.DEFAULT_SEARCH),
    )
