"""Reports and studies for a terminal."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from recognition.models import ModelVersion
from recognition.models.reports import Study
from recognition.reports import advice, headlines, studies
from recognition.vision import METHODS

LISTED = 15


def of_report(report: dict[str, Any]) -> Iterator[str]:
    yield f"Version {report['version']} of “{report['collection']}”"
    yield f"No figure. {report['why_not']}" if report["why_not"] else report["method"]
    yield from (*report["notes"], *report["caveats"])
    if report["copies"]:
        copies = [each["name"] for each in report["outcomes"] if each["copy_of_image"]]
        yield f"Copies of training images flatter the figures: {len(copies):,} ({', '.join(copies[:5])})."
    if report["figures"]:
        yield from _accuracy(report)
    named = [row for row in report["unknown"] if row["kind"] == "real" and row["false_match"]]
    yield from _columns(
        f"Unknown things that got a name: {len(named):,}", named, "name", "answer", "confidence"
    )
    if report["box_classes"]:
        yield from ("", f"Boxes: {report['box_method']}")
    keys = "class", "boxes", "missed", "false", "precision", "recall", "average_precision"
    yield from _columns("Boxes by class", report["box_classes"], *keys)
    errors = report["box_errors"]
    yield from _columns(
        f"Missed and false boxes: {len(errors):,}", errors, "name", "kind", "class", "confidence"
    )
    if used := report["accuracy_in_use"]:
        yield from ("", f"In use: {used['value']:.0%} of {used['n']:,} marked searches were right.")
    weak = [row for row in report["in_use"] if row["wrong"]]
    yield from _columns("Weakest classes in use", weak, "class", "searches", "wrong", "answered")
    for kind, group in groupby(report["advice"], lambda row: row["kind"]):
        rows = list(group)
        cells = [[row[key] or "" for key in ("name", "class", "other_class", "detail")] for row in rows]
        yield from _table(
            [f"{advice.TITLES[kind]}: {len(rows):,}", "class", "looks like", ""], cells[:LISTED]
        )


def _accuracy(report: dict[str, Any]) -> Iterator[str]:
    yield from _table(
        ["Figure", "value", "95% interval", "sample", "chance", "test"],
        [
            [r["figure"], r["value"], f"{r['low']:.3f} to {r['high']:.3f}", r["n"], r["chance"], r["test"]]
            for r in report["figures"]
        ],
    )
    if at := report["at_threshold"]:
        yield from _columns("Threshold", [at], "threshold", "right", "wrong", "refused")
    weakest = [row for row in report["classes"] if row["f_score"] < 1]
    yield from _columns("Weakest classes", weakest, "class", "queries", "precision", "recall", "f_score")
    stages = [list(row.values()) for row in report["stages"]]
    yield from _table(["Stage", "ran", "median s", "95% s", "top1 so far", "adds"], stages)


def of_comparison(old: ModelVersion, new: ModelVersion, found: headlines.Comparison) -> str:
    verdict = {
        "better": f"{new} is better",
        "worse": f"{old} is better",
        "unclear": "Neither is clearly better",
    }
    return (
        f"{found.test}: on the same {found.shared:,} photos, {old} got {found.old_top1:.1%} right and "
        f"{new} got {found.new_top1:.1%}. {verdict[found.verdict]} (p = {found.p_value:.2f})."
    )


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


def _columns(title: str, rows: Sequence[dict[str, Any]], *keys: str) -> Iterator[str]:
    """The first rows. `title` heads the first column."""
    return _table([title, *keys[1:]], [[row[key] for key in keys] for row in rows[:LISTED]])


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
