"""Batch search. Its files arrive through `uploads`."""

from collections import Counter
from contextlib import suppress

from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from recognition import access, batch_search, importing
from recognition.models import BatchSearch
from recognition.views.http import Request, csv_file, paged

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
    page = paged(request, [row for row in rows if row.verdict == chosen or chosen not in counts], 50)
    shown = batch.collection.images.live().filter(pk__in=[row.image_id for row in page if row.image_id])
    context = {
        "collection": batch.collection,
        "tab": "search",
        "batch": batch,
        "chosen": chosen,
        "results": [(result, counts[result], tone) for result, tone in TONES.items() if counts[result]],
        "page": page,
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
def delete(request: Request, pk: int) -> HttpResponse:
    batch = _own(request, pk)
    batch_search.delete(batch)
    return redirect("new_batch", batch.collection_id)
