"""An import's progress, questions and account of each file, label conflicts, and folders on the server."""

from django.db.models import Exists, OuterRef
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from recognition import access, importing
from recognition.forms.posted import id_of
from recognition.forms.teams import FolderForm
from recognition.jobs import control
from recognition.models import FileOutcome, Import, ImportFile, Role
from recognition.views import errors
from recognition.views.http import Request, announce, paged

OUTCOME_TONES = {"added": "good", "updated": "good", "conflict": "warning", "failed": "danger"}


def _outcome(value: str, count: int, conflicts_are_settled: bool) -> dict[str, object]:
    label, tone = FileOutcome(value).label, OUTCOME_TONES.get(value, "plain")
    if value == FileOutcome.CONFLICT and conflicts_are_settled:
        label, tone = "Settled conflict", "plain"
    return {"value": value, "count": count, "label": label, "tone": tone}


def detail(request: Request, pk: int) -> HttpResponse:
    import_ = access.get_import(request.user, pk)
    outcome = request.GET.get("outcome", "")
    counts = importing.summary(import_)
    files = import_.files.filter(outcome=outcome) if outcome in counts else import_.files.all()
    unsettled = importing.conflicts(import_.collection)
    # A conflict that comes again is open under the import that first raised it.
    is_unsettled = Exists(unsettled.filter(image=OuterRef("image"), label=OuterRef("label")))
    is_settled = not import_.files.filter(is_unsettled, outcome=FileOutcome.CONFLICT).exists()
    files = files.select_related("image__image_class").annotate(is_unsettled=is_unsettled)
    context = {
        "collection": import_.collection,
        "tab": "upload",
        "import_": import_,
        "preview": importing.waiting_preview(import_),
        "can_undo": not importing.why_not_undoable(import_),
        "outcome": outcome,
        "outcomes": [_outcome(value, count, is_settled) for value, count in counts.items()],
        "page": paged(request, files, 50),
        "conflict_count": unsettled.count(),
    }
    return render(request, "uploads/import.html", context)


@require_POST
def answer(request: Request, pk: int) -> HttpResponse:
    with errors.as_message(request):
        importing.answer(access.get_import(request.user, pk), request.POST.get("value", ""))
    return redirect("import", pk)


@require_POST
def revise(request: Request, pk: int) -> HttpResponse:
    import_, seen = access.get_import(request.user, pk), id_of(request.POST.get("seen") or "0")
    with errors.as_message(request):
        if "back" in request.POST:
            importing.go_back(import_, seen)
        else:
            importing.revise(import_, _posted(request), seen)
    return redirect("import", pk)


@require_POST
def confirm(request: Request, pk: int) -> HttpResponse:
    import_, seen = access.get_import(request.user, pk), id_of(request.POST.get("seen") or "0")
    with errors.as_message(request):
        importing.confirm(import_, _posted(request), seen)
    return redirect("import", pk)


def _posted(request: Request) -> dict[str, str]:
    return {name: request.POST.get(name, "") for name in request.POST}


@require_POST
def undo(request: Request, pk: int) -> HttpResponse:
    import_ = access.get_import(request.user, pk)
    with errors.as_message(request):
        announce(request, importing.undo(import_, request.user))
    return redirect("import", pk)


@require_POST
def retry(request: Request, pk: int) -> HttpResponse:
    import_ = access.get_import(request.user, pk)
    if import_.job and import_.state == "failed":
        control.retry(import_.job)
    return redirect("import", pk)


@require_POST
def discard(request: Request, pk: int) -> HttpResponse:
    import_ = access.get_import(request.user, pk)
    with errors.as_message(request):
        importing.discard(import_)
    return redirect("upload", import_.collection_id)


def conflicts(request: Request, pk: int) -> HttpResponse:
    collection = access.get_collection(request.user, pk, Role.EDITOR)
    unsettled = importing.conflicts(collection)
    page = paged(request, unsettled, 24)
    files = importing.with_current_labels(collection, page)
    context = {"collection": collection, "tab": "upload", "page": page, "files": files}
    context |= {"kinds": importing.conflict_kinds(collection), "last": unsettled.last()}
    return render(request, "uploads/conflicts.html", context)


@require_POST
def settle_all(request: Request, pk: int) -> HttpResponse:
    """Those that there were when the page was made, or of these, one pair of classes."""
    collection = access.get_collection(request.user, pk, Role.EDITOR)
    files = importing.conflicts(collection).filter(pk__lte=id_of(request.POST.get("last") or "0"))
    if "label" in request.POST:
        files = files.filter(
            label=request.POST["label"], image__image_class__name=request.POST.get("held") or None
        )
    with errors.as_message(request):
        ids, use_new = files.values_list("pk", flat=True), request.POST.get("keep") == "new"
        announce(request, importing.resolve_conflicts(collection, ids, use_new, request.user))
    return redirect("conflicts", pk)


@require_POST
def settle(request: Request, pk: int, file_pk: int) -> HttpResponse:
    collection = access.get_collection(request.user, pk, Role.EDITOR)
    with errors.as_message(request):
        if file := ImportFile.objects.filter(in_import__collection=collection, pk=file_pk).first():
            use_new = request.POST.get("keep") == "new"
            announce(request, importing.resolve_conflict(file, use_new, request.user))
    return redirect("conflicts", pk)


def folders(request: Request, pk: int) -> HttpResponse:
    """Only admins may index a folder in place, since it reads any path."""
    collection = access.get_collection(request.user, pk)
    access.require_admin(request.user)
    form = FolderForm(request.POST or None)
    if form.is_valid():
        with errors.on_form(form, "path"):
            import_ = importing.index_in_place(
                collection, request.user, form.cleaned_data["path"], form.options()
            )
            return redirect("import", import_.pk)
    scans = Import.objects.filter(collection=collection, in_place=True).select_related("job")
    latest = [scans.filter(source=path).first() for path in importing.scanned_folders(collection)]
    context = {"collection": collection, "tab": "upload", "form": form, "scans": latest}
    return render(request, "teams/folders.html", context)
