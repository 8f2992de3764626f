from typing import Any

from django.db.models import Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from recognition import access
from recognition.jobs import control, kinds
from recognition.jobs.workers import missing_queues
from recognition.models import Import, Job, Role
from recognition.views.http import Request, back, paged

PAGE_SIZE = 25
FILTERS = {
    "": ("All", Q()),
    "active": ("Under way", Q(state__in=[Job.State.QUEUED, Job.State.RUNNING])),
    "failed": ("Failed", Q(state=Job.State.FAILED)),
}


def of_site(request: Request) -> HttpResponse:
    return _listing(request, _editable(request), {"layout": "layouts/site.html"})


def of_collection(request: Request, pk: int) -> HttpResponse:
    collection = access.get_collection(request.user, pk, Role.EDITOR)
    context = {"layout": "layouts/collection.html", "collection": collection, "tab": "versions"}
    return _listing(request, _editable(request).filter(collection=collection), context)


def detail(request: Request, pk: int) -> HttpResponse:
    job = _get_job(request, pk)
    made = kinds.TRAIN.result_of(job).version if job.kind == kinds.TRAIN.name else None
    context = {
        "job": job,
        "collection": job.collection,
        "tab": "versions",
        "missing_queues": missing_queues(),
        "version": job.collection.versions.filter(number=made).first() if made else None,
        "import_": Import.objects.filter(job=job).first(),
    }
    return render(request, "jobs/detail.html", context)


@require_POST
def cancel(request: Request, pk: int) -> HttpResponse:
    control.cancel(_get_job(request, pk))
    return back(request, "job", pk)


@require_POST
def retry(request: Request, pk: int) -> HttpResponse:
    control.retry(_get_job(request, pk))
    return back(request, "job", pk)


def _editable(request: Request) -> QuerySet[Job]:
    return control.jobs_in(access.collections(request.user, Role.EDITOR), request.user)


def _get_job(request: Request, pk: int) -> Job:
    job = get_object_or_404(control.jobs_in(access.collections(request.user), request.user), pk=pk)
    access.require(request.user, job.collection, Role.EDITOR)
    return job


def _listing(request: Request, jobs: QuerySet[Job], context: dict[str, Any]) -> HttpResponse:
    shown = request.GET.get("show", "") if request.GET.get("show") in FILTERS else ""
    context |= {
        "page": paged(request, jobs.filter(FILTERS[shown][1]).defer("log", "result", "arguments"), PAGE_SIZE),
        "filters": [(key, label) for key, (label, _) in FILTERS.items()],
        "shown": shown,
        "is_busy": jobs.filter(FILTERS["active"][1]).exists(),
        "missing_queues": missing_queues(),
    }
    return render(request, "jobs/list.html", context)
