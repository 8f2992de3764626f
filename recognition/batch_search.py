"""Searching with every picture of an upload, as a job that gives a table."""

from datetime import datetime, timedelta
from functools import partial
from typing import Any, Literal
from uuid import UUID

from django.conf import settings
from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db.models import QuerySet
from django.utils import timezone
from pydantic import BaseModel, Field

from recognition import access
from recognition.errors import UserError
from recognition.importing import staging
from recognition.jobs import control, kinds
from recognition.jobs.work import Work
from recognition.models import BatchSearch, Query
from recognition.models.results import Count, SearchResult
from recognition.pictures.decoding import UnreadableImage
from recognition.searching import counts, queries
from recognition.searching.recognizers import Current, current
from recognition.searching.results import Recognized, describe
from recognition.searching.search import recognize
from recognition.sources.archives import OpenZips
from recognition.sources.files import SourceFile, is_junk
from recognition.sources.options import Ambiguous, ImportOptions, ImportRefused
from recognition.sources.planning import list_images
from recognition.spreadsheets import as_csv
from recognition.storage import deletion
from recognition.storage.folders import listing
from recognition.system.cores import thread_pool
from recognition.system.outages import raise_if_outage
from recognition.vision import SearchOptions

ROOT = "batches"
GUESSES = 3
OPTIONS = SearchOptions(top=12)
PHOTOS_KEPT = 2000
"""The rest of a larger batch gets only its rows."""


class Row(BaseModel):
    file: str
    result: Literal["match", "no match", "unreadable", "skipped"]
    match: str = ""
    title: str = ""
    confidence: float | None = None
    image: str = ""
    image_id: int | None = None
    guesses: list[tuple[str, float]] = []
    reason: str = ""
    ambiguous: bool = False
    extra: dict[str, Any] = {}
    counts: list[Count] = []
    search_id: UUID | None = Field(default=None, description="Its kept search, with the full result.")

    @property
    def verdict(self) -> str:
        """What a page calls it. Programs rely on `result` having no further values."""
        return "one of these" if self.ambiguous else self.result


class StoredResults(BaseModel):
    format: Literal[1] = 1
    rows: list[Row]


def own(user: User) -> QuerySet[BatchSearch]:
    """Like a single search, a batch is private to whoever sent it, and expires."""
    unexpired = BatchSearch.objects.filter(created_at__gt=_oldest_kept())
    return unexpired.filter(created_by=user, collection__in=access.collections(user))


def rows(batch: BatchSearch) -> list[Row]:
    if not batch.finished_at:
        raise ImportRefused("This batch search has not finished.")
    with default_storage.open(_stored_name(batch.pk)) as file:
        return StoredResults.model_validate_json(file.read()).rows


def csv_of(batch: BatchSearch) -> bytes:
    """The columns of the matched images' own details come last."""
    found = rows(batch)
    details = list(dict.fromkeys(column for row in found for column in row.extra))
    guesses = [f"{kind} {rank + 1}" for rank in range(GUESSES) for kind in ("class", "score")]
    header = ["file", "result", "match", "confidence", "closest image", "reason", *guesses, *details]
    return as_csv([header, *(_cells(row, details) for row in found)])


def counts_csv_of(batch: BatchSearch) -> bytes:
    return counts.csv_of((row.file, row.counts) for row in rows(batch))


def delete(batch: BatchSearch) -> None:
    if batch.job:
        control.cancel(batch.job)
    queries.delete(batch.queries.all())
    BatchSearch.objects.filter(pk=batch.pk).delete()
    deletion.discard([_stored_name(batch.pk)])
    staging.delete(batch.folder)


def run(work: Work[kinds.ImportArguments]) -> None:
    row = BatchSearch.objects.filter(pk=work.arguments.import_id)
    row.update(job=work.job)
    if (batch := row.first()) is None:
        raise UserError("Its files have been discarded. Upload them again.")
    try:
        if not batch.finished_at:
            table = StoredResults(rows=_search_all(work, batch))
            default_storage.save(_stored_name(batch.pk), ContentFile(table.model_dump_json().encode()))
            row.update(finished_at=timezone.now())
    except Ambiguous as ambiguity:
        row.update(question=ambiguity.question.model_dump())
        return
    batch.announced.all().delete()
    staging.delete(batch.folder)


def tidy() -> None:
    names = listing(default_storage, ROOT)[1]
    expired = BatchSearch.objects.filter(created_at__lte=_oldest_kept())
    # An offered photo has been given longer, and moves to its sender's history.
    Query.objects.filter(batch__in=expired, offer__isnull=False).update(batch=None)
    expired.delete()
    BatchSearch.objects.filter(created_by=None).delete()
    kept = set(map(_stored_name, BatchSearch.objects.values_list("pk", flat=True)))
    deletion.discard({f"{ROOT}/{name}" for name in names if name.endswith(".json")} - kept)


def _search_all(work: Work, batch: BatchSearch) -> list[Row]:
    with OpenZips(settings.DATA_DIR) as zips, thread_pool() as pool:
        plan = list_images(staging.files(batch), ImportOptions.model_validate(batch.options), zips)
        found = [
            Row(
                file=each.path,
                result="unreadable" if each.outcome == "failed" else "skipped",
                reason=each.reason,
            )
            for each in plan.remarks
            if not is_junk(each.path)
        ]
        files = sorted((entry.file for entry in plan.entries), key=lambda file: file.path)
        # What an earlier attempt kept.
        queries.delete(batch.queries.all())
        work.progress(0, "Searching")
        for done, result in enumerate(pool.map(partial(_recognize, current(batch.collection)), files)):
            is_kept = done < PHOTOS_KEPT
            found.append(result if isinstance(result, Row) else _record(batch, files[done], result, is_kept))
            work.progress((done + 1) / len(files))
    return sorted(found, key=lambda row: row.file)


def _recognize(model: Current, file: SourceFile) -> Recognized | Row:
    try:
        with file.open() as stream:
            return recognize(model, stream, OPTIONS)
    except UnreadableImage as error:
        return Row(file=file.path, result="unreadable", reason=str(error))
    except OSError as error:
        raise_if_outage(error)
        return Row(file=file.path, result="unreadable", reason=f"Cannot be opened: {error.strerror}.")


def _record(batch: BatchSearch, file: SourceFile, recognized: Recognized, is_kept: bool) -> Row:
    result = describe(batch.collection, recognized, maps=is_kept)
    row = _row(file, result)
    if is_kept:
        query = Query(collection=batch.collection, user=batch.created_by, batch=batch, name=file.path)
        query.result, query.options = result, queries.stored_options(OPTIONS)
        with file.open() as stream:
            row.search_id = queries.save(query, stream).pk
    return row


def _row(file: SourceFile, result: SearchResult) -> Row:
    row = Row(file=file.path, result="no match", reason=result.message, counts=result.counts)
    row.guesses = [(each.name, each.score) for each in result.classes[:GUESSES]]
    if result.reason == "ambiguous":
        fitting = " or ".join(result.candidate_titles) or "several images"
        row.ambiguous, row.reason = True, f"It fits {fitting} about as well."
    if result.matched:
        row.result, row.confidence, row.extra = "match", result.confidence, result.match_extra
        row.match, row.title = result.match or result.images[0].name, result.match_title
        row.reason = "Read from its barcode." if result.decided_by == "barcode" else ""
    # A barcode can name a class that has no image.
    if result.match_image and result.images:
        best = result.images[0]
        row.image, row.image_id = best.name, best.id
    return row


def _cells(row: Row, details: list[str]) -> list[object]:
    guesses: list[object] = [cell for guess in row.guesses for cell in guess]
    guesses += [""] * (2 * GUESSES - len(guesses))
    cells = [row.file, row.result, row.match, row.confidence, row.image, row.reason, *guesses]
    return cells + [row.extra.get(column, "") for column in details]


def _oldest_kept() -> datetime:
    return timezone.now() - timedelta(days=settings.QUERY_DAYS)


def _stored_name(pk: int) -> str:
    return f"{ROOT}/{pk}.json"
