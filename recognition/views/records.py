"""The table of records, editing a value in place, a collection's fields, and covers."""

from collections.abc import Sequence
from typing import Any

from django.core.exceptions import BadRequest
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from recognition import access, records
from recognition.curation import browsing, fields
from recognition.forms.posted import id_of
from recognition.models import Collection, Image, ImageClass, RecordField, Role
from recognition.views import errors
from recognition.views.http import Request, announce, back, paged

ROWS_PER_PAGE = 40
SWITCHES = ("public", "is_title", "is_barcode", "decimal_comma", "day_first")


def table(request: Request, pk: int) -> HttpResponse:
    collection = access.get_collection(request.user, pk)
    columns, text = list(records.fields(collection)), request.GET.get("q", "")
    part = request.GET.get("of") or _likely_part(collection)
    rows: Sequence[Image | ImageClass]
    if part == "images":
        page = paged(request, browsing.ImageFilter(collection, text=text).ids(), ROWS_PER_PAGE)
        rows = list(records.prefetched(Image.objects.filter(pk__in=list(page)).order_by("pk")))
        pictures = {row.pk: row.pk for row in rows}
    else:
        classes = browsing.classes_by_record(collection, text).prefetch_related("field_values")
        page = paged(request, classes, ROWS_PER_PAGE)
        rows, part = list(page), "classes"
        pictures = records.covers(row.pk for row in rows)
    context = {
        **_frame(request, collection, part),
        "fields": sorted(columns, key=lambda field: not field.is_title),
        "page": page,
        "rows": [(row, pictures.get(row.pk)) for row in rows],
    }
    return render(request, "records/table.html", context)


def field_list(request: Request, pk: int) -> HttpResponse:
    collection = access.get_collection(request.user, pk, Role.EDITOR)
    context = {"fields": list(fields.described(collection)), "types": RecordField.Type.choices}
    return render(request, "records/fields.html", _frame(request, collection, "fields") | context)


@require_POST
def add_field(request: Request, pk: int) -> HttpResponse:
    collection = access.get_collection(request.user, pk, Role.EDITOR)
    with errors.as_message(request):
        kind = _type(request) or RecordField.Type.TEXT
        announce(request, fields.add(collection, request.POST.get("name", ""), kind, request.user))
    return back(request, "fields", pk)


@require_POST
def edit_field(request: Request, pk: int) -> HttpResponse:
    """Each control sends its own setting alone, so an old page undoes nobody's work."""
    field, sent = access.get(request.user, RecordField.objects.all(), pk), request.POST
    switches = {key: sent[key] == "on" for key in SWITCHES if key in sent}
    with errors.as_message(request):
        change = fields.update(field, request.user, name=sent.get("name"), type=_type(request), **switches)
        announce(request, change)
    return redirect(reverse("fields", args=[field.collection_id], fragment=f"field-{pk}"))


@require_POST
def delete_field(request: Request, pk: int) -> HttpResponse:
    field = access.get(request.user, RecordField.objects.all(), pk)
    with errors.as_message(request):
        announce(request, fields.delete(field, request.user))
    return back(request, "fields", field.collection_id)


@require_POST
def edit_class_value(request: Request, pk: int) -> HttpResponse:
    return _edit_value(request, access.get(request.user, ImageClass.objects.all(), pk))


@require_POST
def edit_image_value(request: Request, pk: int) -> HttpResponse:
    return _edit_value(request, access.get_image(request.user, pk, Role.EDITOR))


@require_POST
def set_cover(request: Request, pk: int) -> HttpResponse:
    image_class = access.get(request.user, ImageClass.objects.all(), pk)
    with errors.as_message(request):
        announce(request, fields.set_cover(image_class, id_of(request.POST.get("image", "")), request.user))
    return back(request, "records", image_class.collection_id)


def choose_cover(request: Request, pk: int) -> HttpResponse:
    """For a dialog."""
    image_class = access.get(request.user, ImageClass.objects.all(), pk)
    page = paged(request, image_class.images.searchable().order_by("pk").only("name", "image_class"), 24)
    context = {"class": image_class, "page": page, "cover": records.covers([pk]).get(pk)}
    return render(request, "records/covers.html", context)


@errors.as_json
def _edit_value(request: Request, owner: ImageClass | Image) -> HttpResponse:
    """Answers a script, so that an error leaves what was typed in its place."""
    sent = request.POST
    field = get_object_or_404(owner.collection.fields, pk=id_of(sent.get("field", "")))
    seen = {field: sent["seen"]} if "seen" in sent else {}
    change = fields.set_values(owner, {field: sent.get("text", "")}, request.user, seen)
    text = owner.field_values.filter(field=field).values_list("text", flat=True).first()
    undo = reverse("undo", args=[change.pk])
    return JsonResponse({"text": text or "", "summary": change.summary, "undo": undo})


def _type(request: Request) -> str | None:
    kind = request.POST.get("type")
    if kind not in (None, *RecordField.Type.values):
        raise BadRequest
    return kind


def _likely_part(collection: Collection) -> str:
    """A shop's records are its classes', and an archive's are its images'."""
    first = collection.fields.first()
    value = first.values.only("field", "image").first() if first else None
    return "images" if (value and value.image_id) or not collection.classes.exists() else "classes"


def _frame(request: Request, collection: Collection, part: str) -> dict[str, Any]:
    may_edit = access.may(request.user, collection, Role.EDITOR)
    return {"collection": collection, "tab": "records", "part": part, "may_edit": may_edit}
