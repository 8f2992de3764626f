"""The page on which boxes are drawn."""

from dataclasses import asdict

from django.http import HttpResponse, JsonResponse
from django.shortcuts import render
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
from recognition.views.http import Request, announce


class Drawing(BaseModel):
    boxes: list[LabelledBox]
    seen: list[LabelledBox]
    shown: ShownClasses = {}


def page(request: Request, pk: int) -> HttpResponse:
    image = access.get_image(request.user, pk, Role.EDITOR)
    shelf = "test" if image.role == Image.Role.TEST else "" if image.image_class else "none"
    previous, following = ImageFilter(image.collection, shelf, image.image_class).neighbours(image)
    own = {image.image_class.name: image.image_class.pk} if image.image_class else {}
    context = {
        "collection": image.collection,
        "tab": "images",
        "image": image,
        "choice": "trash" if image.trashed_at else shelf or image.image_class_id,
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
