"""Sending files. What becomes of them is shown by `imports`."""

from django.http import HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_POST
from pydantic import ValidationError

from recognition import access, batch_search, importing
from recognition.curation import naming
from recognition.errors import UserError
from recognition.forms.posted import id_of
from recognition.forms.uploads import Announcement, pieces_of
from recognition.models import Collection, ImageClass, Import, Role
from recognition.views.http import Request, paged, refusal

# Room for the names of some 300,000 files.
LISTING_BYTES = 48 * 2**20


def _own_upload(request: Request, pk: int) -> Import:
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
    earlier = collection.imports.select_related("job", "created_by")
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
def start(request: Request, pk: int, is_search: bool = False) -> HttpResponse:
    collection = access.get_collection(request.user, pk, Role.VIEWER if is_search else Role.EDITOR)
    listing = request.read(LISTING_BYTES + 1)
    if len(listing) > LISTING_BYTES:
        return refusal("That is too many files for one upload. Add them a few folders at a time.")
    try:
        announced = Announcement.model_validate_json(listing)
        options = announced.current_options(collection)
        upload = importing.start_upload(collection, request.user, announced.files, options, is_search)
    except ValidationError as error:
        return refusal(f"The list of files could not be read: {error.errors()[0]['msg']}.")
    except (importing.ImportRefused, UserError) as error:
        return refusal(error)
    missing = [{"index": gap.index, "offset": gap.offset} for gap in importing.missing_files(upload)]
    urls = {step: reverse(f"upload_{step}", args=[upload.pk]) for step in ("pieces", "finish")}
    return JsonResponse({"missing": missing, "options": upload.options, **urls})


@require_POST
def pieces(request: Request, pk: int) -> HttpResponse:
    try:
        importing.receive(_own_upload(request, pk), pieces_of(request))
    except importing.ImportRefused as error:
        return refusal(error)
    return JsonResponse({})


@require_POST
def finish(request: Request, pk: int) -> HttpResponse:
    upload = _own_upload(request, pk)
    try:
        importing.finish_upload(upload)
    except importing.ImportRefused as error:
        return refusal(error)
    return JsonResponse({"url": reverse("batch" if upload.is_search else "import", args=[pk])})
