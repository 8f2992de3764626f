"""Batch search. Its files arrive through `uploads`."""

from collections import Counter
from contextlib import suppress
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from recognition import access, batch_search, correcting, importing
from recognition.curation.offers import Correction
from recognition.errors import UserError
from recognition.forms.posted import id_of
from recognition.models import BatchSearch, Image, Query
from recognition.models.results import SearchResult
from recognition.text import counted
from recognition.views import errors
from recognition.views.http import Request, announce, back, csv_file, paged
from recognition.views.results import with_results

ROWS_PER_PAGE = 50
TONES = {
    "match": "good",
    "one of these": "info",
    "no match": "warning",
    "unreadable": "danger",
    "skipped": "plain",
}


def _own(request: Request, pk: int) -> BatchSearch:
    return get_object_or_404(batch_search.own(request.user).select_related("collection", "job"), pk=pk)


def _finished(request: Request, pk: int) -> BatchSearch:
    return get_object_or_404(batch_search.own(request.user).exclude(finished_at=None), pk=pk)


def start(request: Request, pk: int) -> HttpResponse:
    collection = access.get_collection(request.user, pk)
    earlier = batch_search.own(request.user).filter(collection=collection).select_related("job")
    context = {"collection": collection, "tab": "search", "page": paged(request, earlier, 10)}
    return render(request, "search/batch_start.html", context)


def detail(request: Request, pk: int) -> HttpResponse:
    batch, chosen = _own(request, pk), request.GET.get("result", "")
    rows = batch_search.rows(batch) if batch.finished_at else []
    counts = Counter[str](row.verdict for row in rows)
    listed = [row for row in rows if row.verdict == chosen or chosen not in counts]
    # On the way back from a photo's result, the page is the one that lists it.
    place = next((at for at, row in enumerate(listed) if str(row.search_id) == request.GET.get("photo")), 0)
    page = Paginator(listed, ROWS_PER_PAGE).get_page(request.GET.get("page", place // ROWS_PER_PAGE + 1))
    kept = batch.queries.filter(pk__in=[row.search_id for row in page if row.search_id])
    searches: dict[UUID | None, tuple[Query | None, SearchResult | None]] = {
        query.pk: (query, result)
        for query, result in with_results(batch.collection, kept.select_related("offer"))
    }
    shown = batch.collection.images.live().filter(pk__in=[row.image_id for row in page if row.image_id])
    context = {
        "collection": batch.collection,
        "tab": "search",
        "batch": batch,
        "chosen": chosen,
        "results": [(result, counts[result], tone) for result, tone in TONES.items() if counts[result]],
        "page": page,
        "photos": [(row, *searches.get(row.search_id, (None, None))) for row in page],
        "can_correct": bool(searches),
        "has_counts": any(row.counts for row in rows),
        "live_images": set(shown.values_list("pk", flat=True)),
    }
    return render(request, "search/batch.html", context)


def download(request: Request, pk: int) -> FileResponse:
    return csv_file(batch_search.csv_of(_finished(request, pk)), f"batch-search-{pk}.csv")


def download_counts(request: Request, pk: int) -> FileResponse:
    return csv_file(batch_search.counts_csv_of(_finished(request, pk)), f"batch-counts-{pk}.csv")


@require_POST
def answer(request: Request, pk: int) -> HttpResponse:
    # The page then shows the question again, or what has become of the batch.
    with suppress(importing.ImportRefused):
        importing.answer(_own(request, pk), request.POST.get("value", ""))
    return redirect("batch", pk)


@require_POST
def correct(request: Request, pk: int) -> HttpResponse:
    """The form gives each selected `photo`, and its class's id as `class-PHOTO`."""
    batch, selected = _own(request, pk), set(request.POST.getlist("photo"))
    role = Image.Role.TEST if request.POST.get("action") == "test" else Image.Role.TRAIN
    with errors.as_message(request):
        ids = [each for each in batch.queries.values_list("pk", flat=True) if str(each) in selected]
        corrections = []
        for query in batch.queries.filter(pk__in=ids).select_related("collection"):
            if not (chosen := request.POST.get(f"class-{query.pk}")):
                raise UserError(f"Choose the class of {query}.")
            corrections.append(Correction(query, correcting.label_of(batch.collection, id_of(chosen))))
        if change := correcting.correct_all(batch.collection, corrections, request.user, role):
            announce(request, change)
        else:
            messages.success(request, f"Offered {counted(len(corrections), 'photo')} to the editors.")
    return back(request, "batch", pk)


@require_POST
def delete(request: Request, pk: int) -> HttpResponse:
    batch = _own(request, pk)
    batch_search.delete(batch)
    return redirect("new_batch", batch.collection_id)
