"""Reports and studies for a terminal."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from recognition.models.reports import Study
from recognition.reports import advice, studies
from recognition.vision import METHODS

LISTED = 15


def of_report(report: dict[str, Any]) -> Iterator[str]:
    yield f"Version {report['version']} of “{report['collection']}”"
    yield f"No figure. {report['why_not']}" if report["why_not"] else report["method"]
    yield from report["notes"]
    if report["copies"]:
        copies = [each["name"] for each in report["outcomes"] if each["copy_of_image"]]
        yield f"Copies of training images flatter the figures: {len(copies):,} ({', '.join(copies[:5])})."
    if report["figures"]:
        yield from _accuracy(report)
    for kind, group in groupby(report["advice"], lambda row: row["kind"]):
        rows = list(group)
        cells = [[row[key] or "" for key in ("name", "class", "other_class", "detail")] for row in rows]
        yield from _table(
            [f"{advice.TITLES[kind]}: {len(rows):,}", "class", "looks like", ""], cells[:LISTED]
        )


def _accuracy(report: dict[str, Any]) -> Iterator[str]:
    yield from _table(
        ["Figure", "value", "95% interval", "sample", "chance"],
        [
            [r["figure"], r["value"], f"{r['low']:.3f} to {r['high']:.3f}", r["n"], r["chance"]]
            for r in report["figures"]
        ],
    )
    at = report["at_threshold"]
    yield from _table(["Threshold", "right", "wrong", "refused", "unknown things named"], [list(at.values())])
    weakest = [row for row in report["classes"] if row["f_score"] < 1][:LISTED]
    keys = ["class", "queries", "precision", "recall", "f_score"]
    yield from _table(["Weakest classes", *keys[1:]], [[row[key] for key in keys] for row in weakest])
    stages = [list(row.values()) for row in report["stages"]]
    yield from _table(["Stage", "ran", "median s", "95% s", "top1 so far", "adds"], stages)


def of_study(study: Study) -> Iterator[str]:
    found = studies.figures_of(study)
    if isinstance(found, studies.CurveStudy):
        titles: dict[Any, str] = dict(METHODS)
        points = [[titles[p.classifier], p.images, p.accuracy, p.f_score] for p in found.points]
        yield from _table(["Classifier", "training images", "accuracy", "F-score"], points)
        return
    yield from (found.method, *found.notes)
    yield f"Queries: {found.default.top6.n:,}. Classes: {found.classes:,}. Each cell is top-6 / top-1."
    rows = [
        [title, *(f"{c.top6.value:.3f} / {c.top1.value:.3f}" for c in cells)] for title, cells in found.rows()
    ]
    yield from _table(["Scheme", *studies.SCORINGS.values()], rows)
    yield ""
    yield f"Default search: {found.default.top6.value:.3f} / {found.default.top1.value:.3f}"


def _table(head: list[str], rows: Sequence[Sequence[object]]) -> Iterator[str]:
    if not rows:
        return
    cells = [head, *([_cell(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    yield ""
    for row in cells:
        yield "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()


def _cell(value: object) -> str:
    return "" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)
