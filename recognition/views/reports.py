"""The accuracy report's pages and downloads."""

import io
import json
from dataclasses import asdict
from typing import Any

from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.text import slugify

from recognition import access
from recognition.jobs import kinds, workers
from recognition.models import Box, Collection, Job, ModelVersion, Role
from recognition.models.reports import Report
from recognition.reports import boxes, confusion, export, figures, headlines, in_use, stages
from recognition.reports.advice import TITLES as ADVICE
from recognition.reports.advice import outstanding
from recognition.reports.findings import BoxedQuery, Findings, KnownQuery, UnknownQuery
from recognition.views.http import Request, paged
from recognition.vision import THRESHOLD, Prediction

MISTAKES_SHOWN, CONFUSIONS_SHOWN, CLASSES_SHOWN, FIXES_SHOWN = 8, 3, 12, 8
PER_PAGE = 48


def page(request: Request, pk: int) -> HttpResponse:
    """`?version=` and `?report=` take ids. The default is the active version's latest report."""
    collection = access.get_collection(request.user, pk, Role.EDITOR)
    version, report = _chosen(request, collection)
    context = {
        "collection": collection,
        "tab": "report",
        "part": "report",
        "version": version,
        "report": report,
        "reports": collection.reports.select_related("version").defer("findings")[:50],
        "has_boxes": Box.objects.filter(image__in=collection.images.searchable()).exists(),
        **job_status(collection, kinds.REPORT.name),
    }
    return render(request, "reports/report.html", context | (_contents(request, report) if report else {}))


def _chosen(request: Request, collection: Collection) -> tuple[ModelVersion | None, Report | None]:
    if (pk := _number(request, "report")) is not None:
        report = get_object_or_404(collection.reports, pk=pk)
        return report.version, report
    pk = _number(request, "version")
    version = collection.active_version if pk is None else get_object_or_404(collection.versions, pk=pk)
    return version, headlines.standing_reports().filter(version=version).first()


def _contents(request: Request, report: Report) -> dict[str, Any]:
    findings = Findings.of(report)
    todo = outstanding(report, findings.advice)
    advice = [(kind, title, getattr(todo, kind)) for kind, title in ADVICE.items()]
    used, threshold = in_use.of(report.collection), export.threshold_of(report)
    unknown, box_errors = figures.most_confident_first(findings.unknown), boxes.with_errors(findings)
    box_classes = boxes.by_class(findings)
    edits = report.collection.changes.filter(created_at__gt=report.created_at, undone_at=None)
    contents = {
        "findings": findings,
        "advice": [
            {"kind": kind, "title": title, "count": len(rows), "rows": rows[:FIXES_SHOWN]}
            for kind, title, rows in advice
            if rows
        ],
        "lookalikes": todo.lookalikes[:CONFUSIONS_SHOWN],
        "next_photo": next((row[0] for row in todo.needs_photos), None),
        "at_threshold": figures.at_threshold(findings, threshold),
        "unknown_cards": _unknown_cards(report, unknown[:MISTAKES_SHOWN]),
        "boxes": {each.key: each for each in boxes.overall(findings)},
        "box_classes": box_classes,
        "box_map": boxes.mean_average_precision(box_classes),
        "box_error_count": len(box_errors),
        "box_cards": _box_cards(report, box_errors[:MISTAKES_SHOWN]),
        "in_use": used,
        "weak_in_use": [each for each in used.classes if each.wrong][:FIXES_SHOWN],
        "tables": export.tables_with_rows(findings, used),
        "changed": edits.exclude(record__added__has_any_keys=["ConfirmedLabel", "DistinctClasses"]).exists(),
    }
    return contents | (_measured(request, report, findings) if findings.known else {})


def _measured(request: Request, report: Report, findings: Findings) -> dict[str, Any]:
    matrix, mistakes = confusion.Confusion(findings), confusion.mistakes(findings.known)
    matrix_page = paged(request, matrix.classes(), confusion.CLASSES_PER_PAGE, "matrix")
    threshold, classes = export.threshold_of(report), figures.by_class(findings)
    curve = [asdict(figures.tradeoff(findings, each)) for each in figures.THRESHOLDS]
    rows = matrix.rows(list(matrix_page))
    originals = [each for each in findings.known if each.copy_of is None]
    return {
        "figures": figures.overall(findings),
        "copies": len(findings.known) - len(originals),
        "without_copies": figures.top_k(1, originals),
        "mistake_count": len(mistakes),
        "mistakes": _known_cards(report, mistakes[:MISTAKES_SHOWN]),
        "confusions": matrix.confusions()[:CONFUSIONS_SHOWN],
        "matrix_page": matrix_page,
        "matrix": rows,
        "matrix_has_rest": any(row[-1].count for row in rows),
        "matrix_is_whole": len(matrix_page) >= len(classes),
        "class_count": len(classes),
        "untested": len(findings.sizes) - len(classes),
        "classes": classes[:CLASSES_SHOWN],
        "threshold": threshold,
        "default_threshold": THRESHOLD,
        "now": figures.tradeoff(findings, threshold),
        "curve": curve,
        "stages": stages.rows(findings),
        "latency": stages.whole_search(findings),
    }


def job_status(collection: Collection, kind: str, study: str | None = None) -> dict[str, Any]:
    """The job under way, or else the last one if it failed or was cancelled."""
    jobs = collection.jobs.filter(kind=kind).defer("log")
    jobs = jobs.filter(arguments__kind=study) if study else jobs
    job = jobs.active().order_by("-progress", "pk").first()
    last = None if job else jobs.first()
    return {
        "job": job,
        "no_worker": bool(job and job.queue in workers.missing_queues()),
        "failed": last if last and last.state != Job.State.DONE else None,
    }


def progress(request: Request, pk: int) -> HttpResponse:
    collection = access.get_collection(request.user, pk, Role.EDITOR)
    job = collection.jobs.active().filter(pk=_number(request, "job") or 0).first()
    if job is None:
        return HttpResponse(headers={"HX-Refresh": "true"})
    status = job_status(collection, job.kind, job.arguments.get("kind"))
    return render(request, "reports/progress.html", {"collection": collection, **status})


def images(request: Request, pk: int) -> HttpResponse:
    """`?class=` and `?answer=` take class ids. `?show=` is "mistakes" or "copies"."""
    report, findings, context = _open(request, pk)
    truth, predicted, show = _number(request, "class"), _number(request, "answer"), request.GET.get("show")
    wrong = confusion.mistakes(findings.known)
    known = [
        each
        for each in (wrong if show == "mistakes" else wrong + [e for e in findings.known if e.is_right])
        if truth in (None, each.truth)
        and predicted in (None, each.predicted)
        and (show != "copies" or each.copy_of)
    ]
    shown = paged(request, known, PER_PAGE)
    context |= {"page": shown, "cards": _known_cards(report, list(shown)), "show": show}
    context |= {"truth": findings.titles.get(truth or 0), "predicted": findings.titles.get(predicted or 0)}
    return render(request, "reports/images.html", context)


def unknown(request: Request, pk: int) -> HttpResponse:
    """The real unknown photos, or the simulated ones with `?show=simulated`."""
    report, findings, context = _open(request, pk)
    simulated = request.GET.get("show") == "simulated"
    queries = figures.most_confident_first(findings.simulated if simulated else findings.unknown)
    shown = paged(request, queries, PER_PAGE)
    context |= {"page": shown, "cards": _unknown_cards(report, list(shown)), "simulated": simulated}
    return render(request, "reports/unknown_page.html", context)


def box_errors(request: Request, pk: int) -> HttpResponse:
    """`?class=` takes a class id."""
    report, findings, context = _open(request, pk)
    class_id = _number(request, "class")
    shown = paged(request, boxes.with_errors(findings, class_id), PER_PAGE)
    context |= {
        "page": shown,
        "cards": _box_cards(report, list(shown)),
        "name": findings.titles.get(class_id or 0),
    }
    return render(request, "reports/boxes_page.html", context)


def classes(request: Request, pk: int) -> HttpResponse:
    _, findings, context = _open(request, pk)
    text = request.GET.get("q", "").strip()
    rows = [row for row in figures.by_class(findings) if text.casefold() in row.name.casefold()]
    return render(
        request, "reports/classes.html", context | {"page": paged(request, rows, 100), "text": text}
    )


def advice(request: Request, pk: int, kind: str) -> HttpResponse:
    report, findings, context = _open(request, pk)
    if kind not in ADVICE:
        raise Http404
    rows = paged(request, getattr(outstanding(report, findings.advice), kind), PER_PAGE)
    section = {"kind": kind, "title": ADVICE[kind], "count": rows.paginator.count, "rows": rows}
    return render(request, "reports/advice.html", context | {"section": section, "page": rows})


def as_json(request: Request, pk: int) -> FileResponse:
    report = access.get(request.user, Report.objects.all(), pk)
    content = json.dumps(export.as_json(report), indent=1).encode()
    return download(content, report.collection, f"v{report.version.number}-report.json")


def as_csv(request: Request, pk: int, table: str) -> FileResponse:
    report = access.get(request.user, Report.objects.all(), pk)
    if table not in export.TABLES:
        raise Http404
    content = export.as_csv(export.table(report, table))
    return download(content, report.collection, f"v{report.version.number}-{table}.csv")


def download(content: bytes, collection: Collection, ending: str) -> FileResponse:
    name = f"{slugify(collection.name, allow_unicode=True) or 'collection'}-{ending}"
    return FileResponse(io.BytesIO(content), as_attachment=True, filename=name)


def _open(request: Request, pk: int) -> tuple[Report, Findings, dict[str, Any]]:
    report = access.get(request.user, Report.objects.all(), pk)
    findings = Findings.of(report)
    context = {"collection": report.collection, "tab": "report", "report": report, "findings": findings}
    return report, findings, context


def _known_cards(report: Report, queries: list[KnownQuery]) -> list[dict[str, Any]]:
    return _cards(
        report, [(e, e.result.prediction, e.copy_of or e.result.prediction.nearest) for e in queries]
    )


def _unknown_cards(report: Report, queries: list[UnknownQuery]) -> list[dict[str, Any]]:
    return _cards(report, [(each, each.prediction, each.prediction.nearest) for each in queries])


def _cards(
    report: Report, rows: list[tuple[KnownQuery | UnknownQuery, Prediction, int | None]]
) -> list[dict[str, Any]]:
    """Each query beside the stored image that it was most like. Either may have been deleted since."""
    there = _existing(report, [pk for query, _, other in rows for pk in (query.image, other)])
    return [
        {
            "query": query,
            "image": query.image if query.image in there else None,
            "other": other if other in there else None,
            "refused": prediction.named_at(export.threshold_of(report)) is None,
        }
        for query, prediction, other in rows
    ]


def _box_cards(report: Report, queries: list[BoxedQuery]) -> list[tuple[BoxedQuery, bool]]:
    there = _existing(report, [each.image for each in queries])
    return [(each, each.image in there) for each in queries]


def _existing(report: Report, image_ids: list[int | None]) -> set[int]:
    return set(
        report.collection.images.filter(pk__in=[pk for pk in image_ids if pk]).values_list("pk", flat=True)
    )


def _number(request: Request, name: str) -> int | None:
    text = request.GET.get(name, "")
    if text and not (text.isdecimal() and len(text) < 19):
        raise Http404
    return int(text) if text else None
