"""Sending files. What becomes of them is shown by `imports`."""

from django.http import HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_POST
from pydantic import ValidationError

from recognition import access, batch_search, importing
from recognition.curation import naming
from recognition.errors import UserError
from recognition.forms.posted import Announcement, id_of, pieces_of
from recognition.models import BatchSearch, Collection, ImageClass, Import, Role, Upload
from recognition.views import errors
from recognition.views.http import Request, paged

# Room for the names of some 300,000 files.
LISTING_BYTES = 48 * 2**20


def _own_upload(request: Request, pk: int) -> Upload:
    return batch_search.own(request.user).filter(pk=pk).first() or access.get_import(
        request.user, pk, own=True
    )


def _class_asked_for(request: Request, collection: Collection) -> ImageClass | None:
    class_id = id_of(request.GET.get("class") or "0")
    return naming.current_classes(collection, [class_id]).get(class_id)


def dropped(request: Request, pk: int | None = None) -> HttpResponse:
    """The dialog for files that were dropped on the home page, or on a page of a collection."""
    if pk is None:
        return render(request, "uploads/dropped.html")
    collection = access.get_collection(request.user, pk)
    context = {
        "collection": collection,
        "class": _class_asked_for(request, collection),
        "searches": collection.active_version_id,
        "searching_is_likelier": collection.active_version_id and "search" in request.GET,
    }
    return render(request, "uploads/dropped.html", context)


def page(request: Request, pk: int) -> HttpResponse:
    collection = access.get_collection(request.user, pk, Role.EDITOR)
    image_class = _class_asked_for(request, collection)
    earlier = Import.objects.filter(collection=collection).select_related("job", "created_by")
    context = {
        "collection": collection,
        "tab": "upload",
        "layouts": importing.LAYOUTS,
        "class": image_class,
        "label": image_class.name if image_class else request.GET.get("label", ""),
        "imports": paged(request, earlier, 10),
    }
    return render(request, "uploads/upload.html", context)


@require_POST
@errors.as_json
def start(request: Request, pk: int) -> HttpResponse:
    return _announce(request, access.get_collection(request.user, pk, Role.EDITOR), Import)


@require_POST
@errors.as_json
def start_batch(request: Request, pk: int) -> HttpResponse:
    return _announce(request, access.get_collection(request.user, pk), BatchSearch)


def _announce(request: Request, collection: Collection, model: type[Upload]) -> HttpResponse:
    listing = request.read(LISTING_BYTES + 1)
    if len(listing) > LISTING_BYTES:
        raise UserError("That is too many files for one upload. Add them a few folders at a time.")
    try:
        announced = Announcement.model_validate_json(listing)
        options = announced.current_options(collection)
    except ValidationError as error:
        raise UserError(f"The list of files could not be read: {error.errors()[0]['msg']}.") from error
    upload = importing.start_upload(collection, request.user, announced.files, options, model)
    if isinstance(upload, Import):
        importing.pause_for_preview(upload, Import.Pause.WITH_LABELS)
    missing = [gap._asdict() for gap in importing.missing_files(upload)]
    urls = {step: reverse(f"upload_{step}", args=[upload.pk]) for step in ("pieces", "finish")}
    return JsonResponse({"missing": missing, "options": upload.options, **urls})


@require_POST
@errors.as_json
def pieces(request: Request, pk: int) -> HttpResponse:
    importing.receive(_own_upload(request, pk), pieces_of(request))
    return JsonResponse({})


@require_POST
@errors.as_json
def finish(request: Request, pk: int) -> HttpResponse:
    upload = _own_upload(request, pk)
    importing.finish_upload(upload)
    return JsonResponse({"url": reverse("batch" if isinstance(upload, BatchSearch) else "import", args=[pk])})
