"""An import's progress, its questions, its account of each file, and label conflicts."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from recognition import access, importing
from recognition.jobs import control
from recognition.models import ImportFile, Role
from recognition.views.http import Request, paged

OUTCOME_TONES = {"added": "good", "updated": "good", "conflict": "warning", "failed": "danger"}


@contextmanager
def _refusals_shown(request: Request) -> Iterator[None]:
    try:
        yield
    except importing.ImportRefused as error:
        messages.error(request, str(error))


def detail(request: Request, pk: int) -> HttpResponse:
    upload = access.get_import(request.user, pk)
    outcome = request.GET.get("outcome", "")
    counts = importing.summary(upload)
    files = upload.files.filter(outcome=outcome) if outcome in counts else upload.files.all()
    context = {
        "collection": upload.collection,
        "tab": "upload",
        "upload": upload,
        "outcome": outcome,
        "outcomes": [
            {
                "value": value,
                "label": label,
                "count": counts[value],
                "tone": OUTCOME_TONES.get(value, "plain"),
            }
            for value, label in ImportFile.Outcome.choices
            if counts.get(value)
        ],
        "page": paged(request, files, 50),
        "conflict_count": importing.conflicts(upload.collection).count(),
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
    context = {"collection": collection, "tab": "upload", "page": paged(request, unsettled, 24)}
    return render(request, "uploads/conflicts.html", context)


@require_POST
def settle(request: Request, pk: int, file_pk: int) -> HttpResponse:
    collection = access.get_collection(request.user, pk, Role.EDITOR)
    if file := importing.conflicts(collection).filter(pk=file_pk).first():
        with _refusals_shown(request):
            importing.resolve_conflict(file, use_new_label=request.POST.get("keep") == "new")
    return redirect("conflicts", pk)
