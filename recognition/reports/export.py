"""Reports and studies as JSON, and their tables as CSV."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from recognition import spreadsheets
from recognition.models.reports import Report, Study
from recognition.reports import advice, boxes, figures, in_use, stages, studies
from recognition.reports.confusion import Confusion
from recognition.reports.estimates import Estimate
from recognition.reports.findings import Findings
from recognition.vision import THRESHOLD

Rows = list[dict[str, Any]]


def threshold_of(report: Report) -> float:
    chosen = report.collection.threshold
    return THRESHOLD if chosen is None else chosen


def as_json(report: Report) -> dict[str, Any]:
    """docs/reports.md lists its keys."""
    findings = Findings.of(report)
    overall, whole = figures.overall(findings), stages.whole_search(findings)
    used = in_use.of(report.collection)
    clean = figures.top_k(1, [each for each in findings.known if each.copy_of is None])
    return {
        **{key: overall[key].estimate.value if overall else None for key in ("top1", "top6", "map")},
        "collection": report.collection.name,
        "version": report.version.number,
        "created_at": report.created_at.isoformat(),
        "source": report.source,
        "queries": report.queries,
        "why_not": report.why_not or None,
        "method": findings.method,
        "notes": findings.notes,
        "copies": sum(each.copy_of is not None for each in findings.known),
        "top1_without_copies": clean and clean.value,
        "at_threshold": asdict(figures.tradeoff(findings, threshold_of(report))) if overall else None,
        "test": findings.source.label,
        "caveats": findings.caveats,
        "unknown_queries": len(findings.unknown or findings.simulated),
        "unknown_method": unknown_method(findings),
        "box_method": findings.box_method,
        "box_map": boxes.mean_average_precision(boxes.by_class(findings)),
        "accuracy_in_use": used.right
        and asdict(used.right) | {"wrong": used.wrong, "no_match": used.no_match},
        "seconds": whole and {"median": whole.median, "p95": whole.p95},
        "labels_checked": findings.advice.checked,
        "stages_in_training": findings.stages,
        **{name: table(report, findings) for name, (_, table) in TABLES.items()},
    }


def unknown_method(findings: Findings) -> str:
    """Of `Tradeoff.false_match`."""
    if findings.unknown:
        return "Real photos of the background, or of classes that the model lacks."
    return (
        "Simulated: photos of known things, searched with their whole class hidden."
        if findings.simulated
        else ""
    )


def table(report: Report, name: str) -> Rows:
    return TABLES[name][1](report, Findings.of(report))


def tables_with_rows(findings: Findings, used: in_use.InUse) -> list[tuple[str, str]]:
    """The name and title of each table that is worth offering."""
    filled = {
        "unknown": findings.unknown or findings.simulated,
        "box_classes": findings.boxed,
        "box_errors": findings.boxed,
        "in_use": used.classes,
        "advice": True,
    }
    return [(name, title) for name, (title, _) in TABLES.items() if filled.get(name, findings.known)]


def as_csv(rows: Rows) -> bytes:
    return spreadsheets.as_csv([rows[0].keys(), *(row.values() for row in rows)] if rows else [])


def study_json(study: Study) -> dict[str, Any]:
    return {"collection": study.collection.name, "created_at": study.created_at.isoformat(), **study.figures}


def study_table(study: Study) -> Rows:
    found = studies.figures_of(study)
    if isinstance(found, studies.CurveStudy):
        return [point.model_dump() for point in found.points]
    return [
        {"scheme": cell.scheme, "scoring": cell.scoring, "queries": cell.top6.n}
        | _columns("top6", cell.top6)
        | _columns("top1", cell.top1)
        for cell in [*found.cells, found.default]
    ]


def _columns(name: str, estimate: Estimate | None) -> dict[str, float | None]:
    values = (estimate.value, estimate.low, estimate.high) if estimate else (None, None, None)
    return dict(zip((name, f"{name}_low", f"{name}_high"), values, strict=True))


def _figures(report: Report, findings: Findings) -> Rows:
    every = [*figures.overall(findings).values(), *boxes.overall(findings)]
    every += figures.at_threshold(findings, threshold_of(report)).values()
    return [
        {
            "figure": e.key,
            **asdict(e.estimate),
            "chance": e.chance,
            "test": figures.name_of_test(findings, e.key),
        }
        for e in every
    ]


def _classes(report: Report, findings: Findings) -> Rows:
    return [
        {"class": row.name, "queries": row.recall.n, "answers": row.precision.n if row.precision else 0}
        | _columns("precision", row.precision)
        | _columns("recall", row.recall)
        | _columns("f_score", row.f_score)
        for row in figures.by_class(findings)
    ]


def _outcomes(report: Report, findings: Findings) -> Rows:
    return [
        {
            "name": each.name,
            "image": each.image,
            "class": findings.names[each.truth],
            "answer": findings.names.get(each.predicted or 0),
            "confidence": each.result.prediction.confidence,
            "rank": each.result.rank,
            "average_precision": each.result.average_precision,
            "seconds": each.result.total_seconds or None,
            "copy_of_image": each.copy_of,
        }
        for each in findings.known
    ]


def _unknown(report: Report, findings: Findings) -> Rows:
    threshold = threshold_of(report)
    return [
        {
            "kind": kind,
            "name": each.name,
            "image": each.image,
            "answer": findings.names.get(each.prediction.class_id or 0),
            "confidence": each.prediction.confidence,
            "false_match": each.prediction.named_at(threshold) is not None,
        }
        for kind, unknown in (("real", findings.unknown), ("simulated", findings.simulated))
        for each in figures.most_confident_first(unknown)
    ]


def _box_classes(report: Report, findings: Findings) -> Rows:
    return [
        {
            "class": row.name,
            "boxes": row.recall.n if row.recall else 0,
            "missed": row.missed,
            "false": row.false,
        }
        | _columns("precision", row.precision)
        | _columns("recall", row.recall)
        | {"average_precision": row.average_precision}
        for row in boxes.by_class(findings)
    ]


def _box_errors(report: Report, findings: Findings) -> Rows:
    return [
        {
            "name": query.name,
            "image": query.image,
            "kind": match.kind,
            "class": findings.names[match.class_id],
            "confidence": match.score or None,
            **dict(zip(("x1", "y1", "x2", "y2"), match.corners or [None] * 4, strict=True)),
        }
        for query in boxes.with_errors(findings)
        for match in query.result.matches
        if match.kind != "hit"
    ]


def _in_use(report: Report, findings: Findings) -> Rows:
    return [
        {"class": row.name, "searches": row.right.n, "wrong": row.wrong, "answered": row.answered or None}
        | _columns("right", row.right)
        for row in in_use.of(report.collection).classes
    ]


def _confusion(report: Report, findings: Findings) -> Rows:
    return [
        {"class": findings.names[truth], "answer": findings.names.get(predicted or 0), "queries": count}
        for (truth, predicted), count in Confusion(findings).counts.most_common()
    ]


def _thresholds(report: Report, findings: Findings) -> Rows:
    return [asdict(figures.tradeoff(findings, each)) for each in figures.THRESHOLDS if findings.known]


def _stages(report: Report, findings: Findings) -> Rows:
    return [
        {
            "stage": row.name,
            "ran": row.latency.ran if row.latency else 0,
            "median_seconds": row.latency and row.latency.median,
            "p95_seconds": row.latency and row.latency.p95,
            "top1_so_far": row.top1,
            "adds": row.adds,
        }
        for row in stages.rows(findings)
    ]


def _advice(report: Report, findings: Findings) -> Rows:
    def row(kind: str, detail: str, image: Any = None, of: Any = None, other: Any = None) -> dict[str, Any]:
        label = of or image.image_class
        return {
            "kind": kind,
            "image": image and image.pk,
            "name": image and (image.path or image.name),
            "class": label and label.name,
            "other_class": other and other.name,
            "detail": detail,
        }

    todo = advice.outstanding(report, findings.advice)
    return [
        *(
            row("mislabelled", f"{o.confidence:.0%} sure", image, other=to)
            for image, to, o in todo.mislabelled
        ),
        *(
            row("needs_photos", f"has {small.photos}", of=of, other=lookalike)
            for of, lookalike, small in todo.needs_photos
        ),
        *(
            row("lookalikes", f"{p.confused} of {p.images} confused", of=a, other=b)
            for a, b, p in todo.lookalikes
        ),
        *(row("little_detail", f"{points} points", image) for image, points in todo.little_detail),
    ]


TABLES: dict[str, tuple[str, Callable[[Report, Findings], Rows]]] = {
    "figures": ("Overall figures", _figures),
    "classes": ("By class", _classes),
    "outcomes": ("Every test image", _outcomes),
    "unknown": ("Unknown things", _unknown),
    "box_classes": ("Boxes by class", _box_classes),
    "box_errors": ("Missed and false boxes", _box_errors),
    "in_use": ("Accuracy in use, by class", _in_use),
    "confusion": ("Confusion matrix", _confusion),
    "thresholds": ("Thresholds", _thresholds),
    "stages": ("Stages", _stages),
    "advice": ("Advice", _advice),
}
