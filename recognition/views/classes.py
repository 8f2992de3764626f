"""Editing, merging and deleting a class."""

from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from recognition import access
from recognition.curation import browsing, classes
from recognition.forms.posted import class_name_in, own_edits
from recognition.models import ImageClass
from recognition.views import errors
from recognition.views.http import Request, announce, back

NAMES_SUGGESTED = 30


def _get_class(request: Request, pk: int) -> ImageClass:
    return access.get(request.user, ImageClass.objects.all(), pk)


def _page_of(image_class: ImageClass) -> str:
    return f"{reverse('images', args=[image_class.collection_id])}?class={image_class.pk}"


def names(request: Request, pk: int) -> HttpResponse:
    """Suggestions for a field that takes a class's name."""
    found = browsing.classes_matching(access.get_collection(request.user, pk), request.GET.get("q", ""))
    titles = dict(found.values_list("name", "title")[:NAMES_SUGGESTED])
    return JsonResponse({"names": list(titles), "titles": list(titles.values())})


@require_POST
@errors.as_json
def edit(request: Request, pk: int) -> HttpResponse:
    """Answers a script, so that an error leaves what was typed in its form."""
    image_class, sent = _get_class(request, pk), request.POST
    stored = {field: getattr(image_class, field) for field in ("name", "notes", "link")}
    background = "background" in sent
    wanted = None if background == ("seen_background" in sent) else background
    change = classes.update(image_class, request.user, background=wanted, **own_edits(sent, stored))
    announce(request, change)
    return JsonResponse({})


@require_POST
def merge(request: Request, pk: int) -> HttpResponse:
    shown = source = _get_class(request, pk)
    with errors.as_message(request):
        target = classes.named(source.collection, class_name_in(request.POST, source.collection))
        announce(request, classes.merge(source, target, request.user))
        shown = target
    return (
        back(request, "images", source.collection_id) if "next" in request.POST else redirect(_page_of(shown))
    )


@require_POST
def delete(request: Request, pk: int) -> HttpResponse:
    image_class = _get_class(request, pk)
    with errors.as_message(request):
        announce(request, classes.delete(image_class, request.user))
    return redirect("images", image_class.collection_id)
