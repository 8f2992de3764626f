"""The papers' comparisons."""

import json
from typing import Any

from django.http import FileResponse, HttpResponse
from django.shortcuts import render

from recognition import access
from recognition.jobs import kinds
from recognition.models import Role
from recognition.models.reports import Study
from recognition.reports import export, studies
from recognition.views.http import Request
from recognition.views.reports import download, job_status
from recognition.vision import METHODS


def page(request: Request, pk: int) -> HttpResponse:
    collection = access.get_collection(request.user, pk, Role.EDITOR)
    context = {"collection": collection, "tab": "report", "part": "studies", "scorings": studies.SCORINGS}
    for study in collection.studies.select_related("version"):
        found = studies.figures_of(study)
        shown = _trees(found) if isinstance(found, studies.TreeStudy) else _curves(found)
        context[study.kind] = {"study": study, "figures": found, **shown}
    context["status"] = {kind: job_status(collection, kinds.STUDY.name, kind) for kind in Study.Kind.values}
    return render(request, "reports/studies.html", context)


def _trees(found: studies.TreeStudy) -> dict[str, Any]:
    values = {title: [cell.top6.value for cell in cells] for title, cells in found.rows()}
    scorings = list(studies.SCORINGS.values())
    by_scoring = dict(zip(scorings, zip(*values.values(), strict=False), strict=False))
    level = {"label": "Default search", "value": found.default.top6.value}
    return {
        "by_scoring": {"labels": scorings, "series": list(values.items()), "level": level},
        "by_scheme": {"labels": list(values), "series": list(by_scoring.items()), "level": level},
    }


def _curves(found: studies.CurveStudy) -> dict[str, Any]:
    sizes = sorted({point.images for point in found.points})
    rows = [(title, [p for p in found.points if p.classifier == method]) for method, title in METHODS.items()]
    charts = {
        name: {"labels": sizes, "series": [(title, [getattr(p, name) for p in row]) for title, row in rows]}
        for name in ("accuracy", "f_score")
    }
    return {"sizes": sizes, "rows": rows, **charts}


def as_json(request: Request, pk: int) -> FileResponse:
    study = access.get(request.user, Study.objects.all(), pk)
    content = json.dumps(export.study_json(study), indent=1).encode()
    return download(content, study.collection, f"{study.kind}.json")


def as_csv(request: Request, pk: int) -> FileResponse:
    study = access.get(request.user, Study.objects.all(), pk)
    return download(export.as_csv(export.study_table(study)), study.collection, f"{study.kind}.csv")
