from django.db.models import QuerySet
from django.http import FileResponse
from django.shortcuts import get_object_or_404
from ninja import File, Form, Router, Schema, Status, UploadedFile

from recognition import access, batch_search, importing
from recognition.api.base import SEARCHES, Seconds, download, gives, paged
from recognition.api.imports import ImportOut, Reply
from recognition.models import BatchSearch
from recognition.web import Request

router = Router(tags=["Batch search"])


class Waiting(Schema):
    wait: Seconds = 0


def _own(request: Request, pk: int) -> BatchSearch:
    return get_object_or_404(batch_search.own(request.user), pk=pk)


@router.post("/collections/{int:collection_id}/batches", response={202: ImportOut}, auth=SEARCHES)
def start_batch(
    request: Request, collection_id: int, files: File[list[UploadedFile]], how: Form[Waiting]
) -> Status:
    """Searches with every picture of up to 100 images or zips. Like any search, it is private and expires."""
    collection = access.get_collection(request.user, collection_id)
    batch = importing.upload_at_once(collection, request.user, files, model=BatchSearch)
    return Status(202, importing.wait_for_job(batch, how.wait))


@router.get("/collections/{int:collection_id}/batches", response=list[ImportOut])
@paged
def list_batches(request: Request, collection_id: int) -> QuerySet[BatchSearch]:
    collection = access.get_collection(request.user, collection_id)
    return batch_search.own(request.user).filter(collection=collection).select_related("job")


@router.get("/batches/{int:batch_id}", response=ImportOut)
def get_batch(request: Request, batch_id: int, wait: Seconds = 0) -> BatchSearch:
    return importing.wait_for_job(_own(request, batch_id), wait)


@router.get("/batches/{int:batch_id}/rows", response=list[batch_search.Row])
@paged
def list_batch_rows(request: Request, batch_id: int) -> list[batch_search.Row]:
    return batch_search.rows(_own(request, batch_id))


@router.get("/batches/{int:batch_id}/csv", openapi_extra=gives("text/csv"))
def download_batch(request: Request, batch_id: int) -> FileResponse:
    return download(batch_search.csv_of(_own(request, batch_id)), f"batch-search-{batch_id}.csv", "text/csv")


@router.get("/batches/{int:batch_id}/counts", openapi_extra=gives("text/csv"))
def download_batch_counts(request: Request, batch_id: int) -> FileResponse:
    """A row for each class in each photo."""
    table = batch_search.counts_csv_of(_own(request, batch_id))
    return download(table, f"batch-counts-{batch_id}.csv", "text/csv")


@router.post("/batches/{int:batch_id}/answer", response=ImportOut, auth=SEARCHES)
def answer_batch(request: Request, batch_id: int, payload: Reply) -> BatchSearch:
    batch = _own(request, batch_id)
    importing.answer(batch, payload.value)
    return batch


@router.delete("/batches/{int:batch_id}", response={204: None})
def delete_batch(request: Request, batch_id: int) -> Status:
    batch_search.delete(_own(request, batch_id))
    return Status(204, None)
