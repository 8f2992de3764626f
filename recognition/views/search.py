import io
from typing import Any
from uuid import UUID

from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from recognition import access, sample
from recognition.errors import UserError
from recognition.forms.search import MOST_SHOWN, RESULTS_SHOWN, PhotoForm, SearchForm, criteria_in
from recognition.models import Query
from recognition.searching import queries
from recognition.views import errors
from recognition.views.http import Request
from recognition.views.results import found_images, result_context, with_results
from recognition.vision import SearchOptions

RECENT_SHOWN, MORE_SHOWN = 8, 24


def start(request: Request, pk: int) -> HttpResponse:
    collection = access.get_collection(request.user, pk)
    recent = access.history(request.user, collection)[:RECENT_SHOWN]
    context = {
        "collection": collection,
        "tab": "search",
        "form": SearchForm(),
        "samples": sample.QUERIES.values() if collection.is_sample else [],
        "recent": with_results(collection, recent),
    }
    return render(request, "search/start.html", context)


@require_POST
@errors.as_json
def ask(request: Request, pk: int) -> HttpResponse:
    collection = access.get_collection(request.user, pk)
    form = PhotoForm(request.POST, request.FILES)
    if not form.is_valid():
        raise UserError(form.first_error())
    photo = form.cleaned_data["photo"]
    query = queries.create(
        collection, request.user, photo, photo.name, form.options(), criteria=criteria_in(request.POST)
    )
    return JsonResponse({"url": reverse("result", args=[query.pk])})


@require_POST
def ask_sample(request: Request, pk: int, slug: str) -> HttpResponse:
    collection = access.get_collection(request.user, pk)
    if slug not in sample.QUERIES:
        raise Http404
    photo, options = io.BytesIO(sample.query_picture(slug)), SearchOptions(top=RESULTS_SHOWN)
    with errors.as_message(request):
        query = queries.create(collection, request.user, photo, sample.QUERIES[slug].title, options)
        return redirect("result", query.pk)
    return redirect("search", pk)


def _show(request: Request, query: Query, layer: str = "", problem: str = "") -> HttpResponse:
    top = query.options.get("top", SearchOptions().top)
    has_more = len(query.result.images) >= top and top < MOST_SHOWN
    context = {"problem": problem, "more": has_more and min(top + MORE_SHOWN, MOST_SHOWN)}
    return render(request, "search/result.html", result_context(query, layer) | context)


def result(request: Request, pk: UUID) -> HttpResponse:
    """A POST searches again with the same photo, in another way or in a part of it."""
    query = access.get_query(request.user, pk)
    if request.method != "POST":
        return _show(request, query)
    form = SearchForm(request.POST)
    if not form.is_valid():
        return _show(request, query, problem=form.first_error())
    area = form.cleaned_data["area"]
    run = queries.repeat if query.area == (area and list(area)) else queries.create_for_area
    try:
        query = run(query, form.options(), area, criteria_in(request.POST))
    except UserError as error:
        return _show(request, query, problem=str(error))
    response = _show(request, query, form.cleaned_data["layer"])
    if query.pk != pk:
        response["HX-Push-Url"] = reverse("result", args=[query.pk])
    return response


def compare(request: Request, pk: UUID, image_pk: int) -> HttpResponse:
    query = access.get_query(request.user, pk)
    image = get_object_or_404(query.collection.images.live().select_related("image_class"), pk=image_pk)
    context: dict[str, Any] = {"query": query, "image": image}
    ranked = [found.id for found in found_images(query.collection, query.result)]
    if image.pk in ranked:
        place = ranked.index(image.pk)
        context["previous"], _, context["next"] = [None, *ranked, None][place : place + 3]
    try:
        context["points"] = queries.matched_points(query, image)
    except UserError as error:
        context["problem"] = str(error)
    return render(request, "search/compare.html", context)
