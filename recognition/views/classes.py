"""Editing, merging and deleting a class."""

from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from recognition import access
from recognition.curation import browsing, classes
from recognition.curation.errors import CurationError
from recognition.forms.class_names import class_name_in
from recognition.forms.stale import Overtaken, own_edits
from recognition.models import ImageClass, Role
from recognition.views.changes import announce, back, refusals_shown
from recognition.views.http import Request, refusal

NAMES_SUGGESTED = 30


def _get_class(request: Request, pk: int) -> ImageClass:
    image_class = get_object_or_404(ImageClass.objects.select_related("collection"), pk=pk)
    access.require(request.user, image_class.collection, Role.EDITOR)
    return image_class


def _page_of(image_class: ImageClass) -> str:
    return f"{reverse('images', args=[image_class.collection_id])}?class={image_class.pk}"


def names(request: Request, pk: int) -> HttpResponse:
    """Suggestions for a field that takes a class's name."""
    found = browsing.classes_matching(access.get_collection(request.user, pk), request.GET.get("q", ""))
    return JsonResponse({"names": list(found.values_list("name", flat=True)[:NAMES_SUGGESTED])})


@require_POST
def edit(request: Request, pk: int) -> HttpResponse:
    """Answers a script, so that a refusal leaves what was typed in its form."""
    image_class, sent = _get_class(request, pk), request.POST
    stored = {field: getattr(image_class, field) for field in ("name", "notes", "link")}
    background = "background" in sent
    try:
        change = classes.update(
            image_class,
            request.user,
            background=None if background == ("seen_background" in sent) else background,
            **own_edits(sent, stored),
        )
    except (CurationError, Overtaken) as error:
        return refusal(error)
    announce(request, change)
    return JsonResponse({})


@require_POST
def merge(request: Request, pk: int) -> HttpResponse:
    shown = source = _get_class(request, pk)
    with refusals_shown(request):
        target = classes.named(source.collection, class_name_in(request.POST, source.collection))
        announce(request, classes.merge(source, target, request.user))
        shown = target
    return (
        back(request, "images", source.collection_id) if "next" in request.POST else redirect(_page_of(shown))
    )


@require_POST
def delete(request: Request, pk: int) -> HttpResponse:
    image_class = _get_class(request, pk)
    with refusals_shown(request):
        announce(request, classes.delete(image_class, request.user))
    return redirect("images", image_class.collection_id)
