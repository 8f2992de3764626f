"""The page on which boxes are drawn."""

from dataclasses import asdict
from urllib.parse import urlsplit

from django.http import HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_POST
from pydantic import BaseModel, ValidationError

from recognition import access
from recognition.curation import boxes
from recognition.curation.boxes import LabelledBox
from recognition.curation.browsing import ImageFilter
from recognition.errors import UserError
from recognition.forms.posted import ShownClasses
from recognition.models import Image, Role
from recognition.searching import box_proposals
from recognition.views import errors
from recognition.views.http import Request, announce, is_ours
from recognition.views.images import neighbours


class Drawing(BaseModel):
    boxes: list[LabelledBox]
    seen: list[LabelledBox]
    shown: ShownClasses = {}


def _origin(request: Request) -> str:
    """The page that led here. From image to image, the address hands it on."""
    referrer = urlsplit(request.headers.get("Referer", ""))
    came_from = (
        referrer._replace(scheme="", netloc="").geturl() if referrer.netloc == request.get_host() else ""
    )
    url = request.GET.get("back", came_from)
    return url if is_ours(url) and urlsplit(url).path != reverse("login") else ""


def page(request: Request, pk: int) -> HttpResponse:
    image = access.get_image(request.user, pk, Role.EDITOR)
    shelf = "test" if image.role == Image.Role.TEST else "" if image.image_class else "none"
    own_list = ImageFilter(image.collection, shelf, image.image_class)
    previous, following = neighbours(request, image) or own_list.neighbours(image)
    choice = "trash" if image.trashed_at else shelf or image.image_class_id
    own = {image.image_class.name: image.image_class.pk} if image.image_class else {}
    context = {
        "collection": image.collection,
        "tab": "images",
        "image": image,
        "back": _origin(request) or reverse("images", args=[image.collection_id], query={"class": choice}),
        "boxes": [asdict(box) for box in boxes.of(image)],
        "shown": dict(image.boxes.values_list("image_class__name", "image_class")) | own,
        "previous": previous,
        "next": following,
    }
    return render(request, "collections/image_boxes.html", context)


@require_POST
@errors.as_json
def proposed(request: Request, pk: int) -> HttpResponse:
    """Asked for after the page has loaded, since it takes a search."""
    image = access.get_image(request.user, pk, Role.EDITOR)
    found = box_proposals.propose(image)
    classes = image.collection.classes.filter(name__in={box.label for box in found})
    return JsonResponse(
        {"boxes": [asdict(box) for box in found], "shown": dict(classes.values_list("name", "pk"))}
    )


@require_POST
@errors.as_json
def save(request: Request, pk: int) -> HttpResponse:
    image = access.get_image(request.user, pk, Role.EDITOR)
    try:
        drawing = Drawing.model_validate_json(request.body)
    except ValidationError as error:
        raise UserError("Each box needs a label and four corners.") from error
    drawn, seen = (
        boxes.with_current_names(image, each, drawing.shown) for each in (drawing.boxes, drawing.seen)
    )
    if drawn != boxes.of(image):
        announce(request, boxes.replace(image, drawn, request.user, seen))
    return JsonResponse({})
