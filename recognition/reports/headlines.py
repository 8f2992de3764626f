"""A version's accuracy in one figure, and whether one version beats another."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from django.db.models import QuerySet

from recognition.models import ModelVersion
from recognition.models.reports import Report, Source
from recognition.reports.estimates import mcnemar
from recognition.reports.findings import Findings, KnownQuery

SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Headline:
    """With no `top1`, `why_not` says why."""

    report_id: int
    source: str
    top1: float | None
    low: float | None
    high: float | None
    queries: int
    why_not: str

    @property
    def test(self) -> str:
        return Source(self.source).label


@dataclass(frozen=True)
class Comparison:
    """On the `shared` images that both were tested with. `fixed` and `broken` are image ids."""

    shared: int
    old_top1: float
    new_top1: float
    fixed: list[int]
    broken: list[int]
    p_value: float
    verdict: Literal["better", "worse", "unclear"]
    test: str = ""


def standing_reports() -> QuerySet[Report]:
    """Newest first. A folder that someone once tried from the command line does not speak for a version."""
    return Report.objects.exclude(source=Source.FOLDER)


def of_versions(versions: Iterable[ModelVersion]) -> dict[int, Headline]:
    reports = standing_reports().filter(version__in=[version.pk for version in versions]).order_by("pk")
    rows = reports.values_list("version", "pk", "source", "top1", "low", "high", "queries", "why_not")
    return {row[0]: Headline(*row[1:]) for row in rows}


def compare(old: ModelVersion, new: ModelVersion) -> Comparison | None:
    """By the latest reports that both have from the same kind of test, the test set for choice."""
    for source in (Source.TEST_SET, Source.HELD_OUT):
        before, after = _results(old, source), _results(new, source)
        # A photo that was relabelled between the two reports was not the same question.
        same = [image for image in before.keys() & after.keys() if before[image].truth == after[image].truth]
        if comparison := paired(
            *({image: side[image].is_right for image in same} for side in (before, after))
        ):
            return replace(comparison, test=str(source.label))
    return None


def paired(old: Mapping[int, bool], new: Mapping[int, bool]) -> Comparison | None:
    """Each says whether an image was recognized. Only a difference that luck would rarely make counts."""
    shared = sorted(old.keys() & new.keys())
    if not shared:
        return None
    fixed = [image for image in shared if new[image] and not old[image]]
    broken = [image for image in shared if old[image] and not new[image]]
    p_value = mcnemar(len(fixed), len(broken))
    return Comparison(
        shared=len(shared),
        old_top1=sum(old[image] for image in shared) / len(shared),
        new_top1=sum(new[image] for image in shared) / len(shared),
        fixed=fixed,
        broken=broken,
        p_value=p_value,
        verdict="unclear" if p_value >= SIGNIFICANCE else "better" if len(fixed) > len(broken) else "worse",
    )


def _results(version: ModelVersion, source: Source) -> dict[int, KnownQuery]:
    report = version.reports.filter(source=source).first()
    return {each.image: each for each in Findings.of(report).known if each.image} if report else {}
