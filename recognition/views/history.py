"""A user's own searches: listing, repeating and deleting them, and "find similar"."""

from uuid import UUID

from django.contrib import messages
from django.db.models import Q
from django.http import FileResponse, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from recognition import access
from recognition.forms.search import RESULTS_SHOWN
from recognition.models import Query
from recognition.searching import counts, queries
from recognition.views import errors
from recognition.views.http import Request, back, csv_file, paged
from recognition.views.results import with_results
from recognition.vision import SearchOptions

AMBIGUOUS = Q(answer__reason="ambiguous")
FILTERS = {
    "": ("All", Q()),
    "matched": ("Matched", Q(answer__matched=True)),
    "ambiguous": ("One of these", AMBIGUOUS),
    "unmatched": ("No match", Q(answer__matched=False) & ~AMBIGUOUS),
    "shared": ("Shared", Q(shared_link__isnull=False)),
}


def listing(request: Request, pk: int) -> HttpResponse:
    collection, show = access.get_collection(request.user, pk), request.GET.get("show", "")
    own = access.history(request.user, collection).select_related("offer", "shared_link")
    page = paged(request, own.filter(FILTERS.get(show, FILTERS[""])[1]), 36)
    context = {
        "collection": collection,
        "tab": "history",
        "choices": {key: label for key, (label, _) in FILTERS.items()},
        "show": show,
        "any": own.exists(),
        "page": page,
        "searches": with_results(collection, page),
    }
    return render(request, "search/history.html", context)


@require_POST
def clear(request: Request, pk: int) -> HttpResponse:
    collection = access.get_collection(request.user, pk)
    queries.delete(access.history(request.user, collection))
    messages.success(request, "Deleted your searches and their photos.")
    return redirect("history", pk)


@require_POST
def delete(request: Request, pk: UUID) -> HttpResponse:
    query = access.get_query(request.user, pk)
    queries.delete(Query.objects.filter(pk=query.pk))
    messages.success(request, "Deleted the search and its photo.")
    return back(request, "history", query.collection_id)


def download_counts(request: Request, pk: UUID) -> FileResponse:
    return csv_file(counts.csv_of_query(access.get_query(request.user, pk)), "counts.csv")


@require_POST
def again(request: Request, pk: UUID) -> HttpResponse:
    """With `whole`, it leads from a part back to its photo."""
    query = access.get_query(request.user, pk)
    with errors.as_message(request):
        if "whole" in request.POST:
            return redirect("result", queries.refresh_whole(query).pk)
        new = queries.create_again(query)
        (_, before), (_, now) = with_results(query.collection, [query, new])
        is_same = (before.match_name, before.reason) == (now.match_name, now.reason)
        earlier = f"“{before.match_name}”" if before.matched else "no match"
        messages.info(
            request, "The answer is the same as before." if is_same else f"Before, it was {earlier}."
        )
        return redirect("result", new.pk)
    return back(request, "result", pk)


@require_POST
def similar(request: Request, pk: int) -> HttpResponse:
    image = access.get_image(request.user, pk)
    with errors.as_message(request):
        query = queries.create_similar(image, request.user, SearchOptions(top=RESULTS_SHOWN))
        return redirect("result", query.pk)
    return redirect("images", image.collection_id)
