"""An import's progress, its questions, its account of each file, and label conflicts."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.db.models import Exists, OuterRef
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from recognition import access, importing
from recognition.jobs import control
from recognition.models import ImportFile, Role
from recognition.views.http import Request, announce, paged

OUTCOME_TONES = {"added": "good", "updated": "good", "conflict": "warning", "failed": "danger"}


@contextmanager
def _refusals_shown(request: Request) -> Iterator[None]:
    try:
        yield
    except importing.ImportRefused as error:
        messages.error(request, str(error))


def _outcome(value: str, count: int, conflicts_are_settled: bool) -> dict[str, object]:
    label, tone = ImportFile.Outcome(value).label, OUTCOME_TONES.get(value, "plain")
    if value == ImportFile.Outcome.CONFLICT and conflicts_are_settled:
        label, tone = "Settled conflict", "plain"
    return {"value": value, "count": count, "label": label, "tone": tone}


def detail(request: Request, pk: int) -> HttpResponse:
    upload = access.get_import(request.user, pk)
    outcome = request.GET.get("outcome", "")
    counts = importing.summary(upload)
    files = upload.files.filter(outcome=outcome) if outcome in counts else upload.files.all()
    unsettled = importing.conflicts(upload.collection)
    # A conflict that comes again is open under the import that first raised it.
    is_unsettled = Exists(unsettled.filter(image=OuterRef("image"), label=OuterRef("label")))
    is_settled = not upload.files.filter(is_unsettled, outcome=ImportFile.Outcome.CONFLICT).exists()
    files = files.select_related("image__image_class").annotate(is_unsettled=is_unsettled)
    context = {
        "collection": upload.collection,
        "tab": "upload",
        "upload": upload,
        "outcome": outcome,
        "outcomes": [_outcome(value, count, is_settled) for value, count in counts.items()],
        "page": paged(request, files, 50),
        "conflict_count": unsettled.count(),
    }
    return render(request, "uploads/import.html", context)


@require_POST
def answer(request: Request, pk: int) -> HttpResponse:
    with _refusals_shown(request):
        importing.answer(access.get_import(request.user, pk), request.POST.get("value", ""))
    return redirect("import", pk)


@require_POST
def retry(request: Request, pk: int) -> HttpResponse:
    upload = access.get_import(request.user, pk)
    if upload.job and upload.state == "failed":
        control.retry(upload.job)
    return redirect("import", pk)


@require_POST
def discard(request: Request, pk: int) -> HttpResponse:
    upload = access.get_import(request.user, pk)
    with _refusals_shown(request):
        importing.discard(upload)
    return redirect("upload", upload.collection_id)


def conflicts(request: Request, pk: int) -> HttpResponse:
    collection = access.get_collection(request.user, pk, Role.EDITOR)
    unsettled = importing.conflicts(collection)
    page = paged(request, unsettled, 24)
    files = importing.with_current_labels(collection, page)
    context = {"collection": collection, "tab": "upload", "page": page, "files": files}
    return render(request, "uploads/conflicts.html", context)


@require_POST
def settle(request: Request, pk: int, file_pk: int) -> HttpResponse:
    collection = access.get_collection(request.user, pk, Role.EDITOR)
    with _refusals_shown(request):
        if file := ImportFile.objects.filter(run__collection=collection, pk=file_pk).first():
            use_new = request.POST.get("keep") == "new"
            announce(request, importing.resolve_conflict(file, use_new, request.user))
    return redirect("conflicts", pk)
