"""An upload announces its files, sends those that are missing in any number of requests, and is imported."""

import hashlib
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import IO, NamedTuple

from django.conf import settings
from django.contrib.auth.models import User
from django.utils import timezone
from pydantic import BaseModel, Field

from recognition.importing import staging
from recognition.jobs import control, kinds
from recognition.locks import exclusively
from recognition.models import Collection, Import, UploadedFile
from recognition.sources.files import check_file_count, clean_path, reason_to_skip, size_fault
from recognition.sources.options import ImportOptions, ImportRefused, Question
from recognition.sources.plan import counted

ABANDONED_AFTER = timedelta(days=7)
BLOCK = 1024**2


class Announced(BaseModel):
    path: str = Field(max_length=4096)
    size: int = Field(ge=0, lt=2**62, examples=[1024])
    modified: int = 0


class Missing(NamedTuple):
    """`index` is the file's place in the announced list; `offset` is how much of it has arrived."""

    index: int  # type: ignore[assignment]
    offset: int


class Piece(NamedTuple):
    index: int  # type: ignore[assignment]
    offset: int
    stream: IO[bytes]


def start_upload(
    collection: Collection,
    user: User,
    files: Sequence[Announced],
    options: ImportOptions | None = None,
    is_search: bool = False,
) -> Import:
    """Announcing the same files again gives the same upload, for as long as it is receiving.

    It keeps the options that it was begun with, but for those that are now given anew.
    """
    check_file_count(len(files))
    paths = [clean_path(file.path) for file in files]
    if not paths or not all(paths):
        raise ImportRefused("Every file needs a name." if paths else "There are no files to upload.")
    listing = repr([(path, file.size, file.modified) for path, file in zip(paths, files, strict=True)])
    with exclusively(f"uploads {collection.pk}"):
        upload, is_new = Import.with_searches.get_or_create(
            collection=collection,
            is_search=is_search,
            created_by=user,
            listing_hash=hashlib.sha256(listing.encode()).hexdigest(),
            defaults={"name": _title(paths), "options": ImportOptions().model_dump()},
        )
        upload.options |= options.model_dump(exclude_unset=True) if options else {}
        upload.save(update_fields=["options", "active_at"])
        if is_new:
            UploadedFile.objects.bulk_create(
                UploadedFile(upload=upload, index=index, path=path, size=file.size)
                for index, (path, file) in enumerate(zip(paths, files, strict=True))
            )
    return upload


def missing_files(upload: Import) -> list[Missing]:
    spans = staging.received(upload.pk)
    return [
        Missing(index, staging.length(spans[index]))
        for index, path, size in upload.announced.order_by("index").values_list("index", "path", "size")
        if _is_wanted(path, size) and staging.length(spans[index]) < size
    ]


def receive(upload: Import, pieces: Iterable[Piece]) -> None:
    """Pieces may come in any order, and more than once."""
    receiving = Import.with_searches.filter(pk=upload.pk).exclude(listing_hash="")
    if not receiving.update(active_at=timezone.now()):
        raise ImportRefused("This upload has ended.")
    pieces = list(pieces)
    announced = {
        file.index: file for file in upload.announced.filter(index__in=[each.index for each in pieces])
    }
    for index, offset, stream in pieces:
        if (file := announced.get(index)) is None or not 0 <= offset <= file.size:
            raise ImportRefused(f"The upload announced no file number {index} with a byte {offset}.")
        if _is_wanted(file.path, file.size):
            _keep(file, offset, stream)


def finish_upload(upload: Import) -> None:
    """Queues the import. Calling it again does nothing."""
    with _changing(upload):
        if upload.state != "receiving":
            return
        if missing := missing_files(upload):
            raise ImportRefused(
                f"The upload still lacks {counted(len(missing), 'file')}. Drop the same files again."
            )
        upload.listing_hash = ""
        queue(upload)


def answer(upload: Import, value: str) -> None:
    with _changing(upload):
        if upload.state != "asking":
            raise ImportRefused("This import is not waiting for an answer.")
        question = Question.model_validate(upload.question)
        if value not in [choice.value for choice in question.choices]:
            raise ImportRefused("Choose one of the answers offered.")
        upload.options[question.option], upload.question = value, None
        queue(upload)


def discard(upload: Import) -> None:
    """Images that it has already added stay."""
    with _changing(upload):
        if upload.state in ("running", "done"):
            raise ImportRefused("An import that is running or done cannot be discarded.")
        Import.with_searches.filter(pk=upload.pk).delete()
    staging.delete(upload.pk)


def queue(import_: Import) -> None:
    """Call in a transaction, so that the job cannot start before the import is saved."""
    kind: kinds.JobKind = kinds.BATCH_SEARCH if import_.is_search else kinds.IMPORT
    import_.job = control.enqueue(
        kind, import_.collection, kinds.ImportArguments(import_id=import_.pk), import_.created_by
    )
    import_.save()


def tidy() -> None:
    staged = staging.staged_ids()
    unfinished = Import.with_searches.filter(source="", finished_at=None)
    for upload in unfinished.filter(active_at__lt=timezone.now() - ABANDONED_AFTER):
        if upload.state != "running":
            upload.delete()
    for upload_id in staged.difference(unfinished.values_list("pk", flat=True)):
        staging.delete(upload_id)


@contextmanager
def _changing(upload: Import) -> Iterator[None]:
    with exclusively(f"uploads {upload.collection_id}"):
        try:
            upload.refresh_from_db()
        except Import.DoesNotExist as error:
            raise ImportRefused("This upload has been discarded.") from error
        yield


def _is_wanted(path: str, size: int) -> bool:
    return not (reason_to_skip(path) or size_fault(path, size))


def _keep(file: UploadedFile, offset: int, stream: IO[bytes]) -> None:
    with tempfile.SpooledTemporaryFile(16 * BLOCK, dir=str(settings.DATA_DIR)) as copy:
        while block := stream.read(BLOCK):
            copy.write(block)
            if offset + copy.tell() > file.size:
                raise ImportRefused(f"{file.path} is larger than was announced. Has it changed?")
        staging.save_piece(file.upload_id, file.index, offset, offset + copy.tell(), copy)


def _title(paths: list[str]) -> str:
    first, *others = dict.fromkeys(path.partition("/")[0] for path in paths)
    return f"{first} and {len(others):,} more" if others else first
