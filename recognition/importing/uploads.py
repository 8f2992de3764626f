"""An upload announces its files, sends those that are missing in any number of requests, and starts a job."""

import hashlib
import secrets
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import IO, NamedTuple, cast

from django.conf import settings
from django.contrib.auth.models import User
from django.core.files import File
from django.utils import timezone
from pydantic import BaseModel, Field

from recognition.curation.changes import KEPT_FOR
from recognition.importing import staging
from recognition.jobs import control, kinds
from recognition.locks import exclusively
from recognition.models import BatchSearch, Collection, Import, Job, Upload, UploadedFile
from recognition.models.imports import ImportEffects
from recognition.sources.files import check_file_count, clean_path, reason_to_skip, size_fault
from recognition.sources.options import ImportOptions, ImportQuestion, ImportRefused
from recognition.text import counted

ABANDONED_AFTER = timedelta(days=7)
BLOCK = 1024**2
POLL_SECONDS = 0.05


class Announced(BaseModel):
    path: str = Field(max_length=4096)
    size: int = Field(ge=0, lt=2**62, examples=[1024])
    modified: int = Field(0, gt=-(2**63), lt=2**63)


class Missing(NamedTuple):
    """`index` is the file's place in the announced list; `offset` is how much of it has arrived."""

    index: int  # type: ignore[assignment]
    offset: int


class Piece(NamedTuple):
    index: int  # type: ignore[assignment]
    offset: int
    stream: IO[bytes]


def start_upload[U: Upload = Import](
    collection: Collection,
    user: User,
    files: Sequence[Announced],
    options: ImportOptions | None = None,
    model: type[U] = Import,  # type: ignore[assignment]
) -> U:
    """Announcing the same files again gives the same upload, for as long as it is receiving.

    It keeps the options that it was begun with, but for those that are now given anew. Announcing mostly
    the same files gives a new upload, which takes the place of that one and keeps what had arrived.
    """
    check_file_count(len(files))
    paths = [clean_path(file.path) for file in files]
    if not paths or not all(paths):
        raise ImportRefused("Every file needs a name." if paths else "There are no files to upload.")
    listing = repr([(path, file.size, file.modified) for path, file in zip(paths, files, strict=True)])
    with exclusively(f"uploads {collection.pk}"):
        upload, is_new = model._default_manager.get_or_create(
            collection=collection,
            created_by=user,
            listing_hash=hashlib.sha256(listing.encode()).hexdigest(),
            defaults={"name": _title(paths), "options": ImportOptions().model_dump()},
        )
        if is_new:
            announced = [
                UploadedFile(upload=upload, index=index, path=path, size=file.size, modified=file.modified)
                for index, (path, file) in enumerate(zip(paths, files, strict=True))
            ]
            _take_over(upload, announced)
            UploadedFile.objects.bulk_create(announced)
        upload.options |= options.model_dump(exclude_unset=True) if options else {}
        upload.save(update_fields=["options", "continues", "active_at"])
    return cast(U, upload)


def _take_over(upload: Upload, announced: list[UploadedFile]) -> None:
    """The earlier upload ends, since its sender's numbers would now mean other files."""
    listed = {(file.path, file.size, file.modified): file for file in announced}
    others = type(upload)._default_manager.filter(collection=upload.collection, created_by=upload.created_by)
    for earlier in others.exclude(listing_hash="").exclude(pk=upload.pk):
        files = list(earlier.announced.all())
        same = {new.index: old for old in files if (new := listed.get((old.path, old.size, old.modified)))}
        if 2 * sum(old.size for old in same.values()) <= sum(old.size for old in files):
            continue
        if not (received := staging.received(earlier.folder)):
            continue
        unused = 1 + max(*received, *(old.slot for old in files))
        for file in announced:
            file.shift = same[file.index].slot - file.index if file.index in same else unused
        upload.continues, upload.options = earlier.folder, earlier.options
        earlier.delete()
        return


def missing_files(upload: Upload) -> list[Missing]:
    spans = staging.received(upload.folder)
    return [
        Missing(file.index, staging.length(spans[file.slot]))
        for file in upload.announced.order_by("index")
        if _is_wanted(file.path, file.size) and staging.length(spans[file.slot]) < file.size
    ]


def receive(upload: Upload, pieces: Iterable[Piece]) -> None:
    """Pieces may come in any order, and more than once."""
    receiving = Upload.objects.filter(pk=upload.pk).exclude(listing_hash="")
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


def finish_upload(upload: Upload) -> None:
    """Queues its job. Calling it again does nothing."""
    with changing(upload):
        if upload.state != "receiving":
            return
        if missing := missing_files(upload):
            raise ImportRefused(
                f"The upload still lacks {counted(len(missing), 'file')}. Drop the same files again."
            )
        upload.listing_hash = ""
        queue(upload)


def upload_at_once[U: Upload = Import](
    collection: Collection,
    user: User,
    files: Sequence[File],
    options: ImportOptions | None = None,
    model: type[U] = Import,  # type: ignore[assignment]
    preview: bool = False,
) -> U:
    """For files that all arrive in one request."""
    # A date of its own keeps it from being taken for another upload of the same names and sizes.
    unique = secrets.randbits(62)
    listing = [Announced(path=file.name or "", size=file.size, modified=unique) for file in files]
    upload = start_upload(collection, user, listing, options, model)
    if preview and isinstance(upload, Import):
        pause_for_preview(upload, Import.Pause.ALWAYS)
    receive(upload, (Piece(index, 0, file) for index, file in enumerate(files)))
    finish_upload(upload)
    return upload


def wait_for_job[U: Upload](upload: U, seconds: float) -> U:
    """Returns when its job has ended or the time is up, with `upload` brought up to date."""
    deadline = time.monotonic() + seconds
    while Job.objects.active().filter(pk=upload.job_id or 0).exists() and time.monotonic() < deadline:
        _pause()
    upload.refresh_from_db()
    return upload


def _pause() -> None:
    time.sleep(POLL_SECONDS)


def answer(upload: Upload, value: str) -> None:
    with changing(upload):
        if upload.state != "asking":
            raise ImportRefused("This import is not waiting for an answer.")
        question = ImportQuestion.model_validate(upload.question)
        if value not in [choice.value for choice in question.choices]:
            raise ImportRefused("Choose one of the answers offered.")
        upload.question = None
        if isinstance(upload, Import) and upload.preview:
            upload.options, upload.preview = upload.preview["options"], None
            upload.pause = Import.Pause.IN_DOUBT
        if question.option:
            upload.options[question.option] = value
        queue(upload)


def pause_for_preview(import_: Import, pause: Import.Pause) -> None:
    """Call while it is receiving."""
    import_.pause = pause
    import_.save(update_fields=["pause"])


def discard(upload: Upload) -> None:
    """Images that it has already added stay."""
    with changing(upload):
        if upload.state in ("running", "done"):
            raise ImportRefused("An import that is running or done cannot be discarded.")
        Upload.objects.filter(pk=upload.pk).delete()
    staging.delete(upload.folder)


def queue(upload: Upload) -> None:
    """Call in a transaction, so that the job cannot start before the upload is saved."""
    kind: kinds.JobKind = kinds.BATCH_SEARCH if isinstance(upload, BatchSearch) else kinds.IMPORT
    upload.job = control.enqueue(
        kind, upload.collection, kinds.ImportArguments(import_id=upload.pk), upload.created_by
    )
    upload.save()


def tidy() -> None:
    staged = staging.staged_ids()
    unfinished = Upload.objects.filter(finished_at=None).exclude(import__source__gt="")
    for upload in unfinished.filter(active_at__lt=timezone.now() - ABANDONED_AFTER):
        if upload.state != "running":
            upload.delete()
    for upload_id in staged.difference(upload.folder for upload in unfinished.only("continues")):
        staging.delete(upload_id)
    ImportEffects.objects.filter(in_import__finished_at__lt=timezone.now() - KEPT_FOR).delete()


@contextmanager
def changing(upload: Upload) -> Iterator[None]:
    with exclusively(f"uploads {upload.collection_id}"):
        try:
            upload.refresh_from_db()
        except Upload.DoesNotExist as error:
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
        staging.save_piece(file.upload.folder, file.slot, offset, offset + copy.tell(), copy)


def _title(paths: list[str]) -> str:
    first, *others = dict.fromkeys(path.partition("/")[0] for path in paths)
    return f"{first} and {len(others):,} more" if others else first
