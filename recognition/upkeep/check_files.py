"""Checks that each row's file is there, and is the one that was stored."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO, cast

from django.core.files import File
from django.core.files.storage import default_storage, storages
from django.db.models import QuerySet

from recognition.models import Image, Query
from recognition.searching import queries
from recognition.storage import features, folders, originals
from recognition.storage.originals import MissingOriginal, Stored
from recognition.system.outages import raise_if_outage
from recognition.upkeep import archive
from recognition.upkeep.archive import OnProgress
from recognition.upkeep.findings import Finding

ROWS_AT_ONCE = 1000
JPEG_END = b"\xff\xd9"


def findings(quick: bool, on_progress: OnProgress) -> Iterator[Finding]:
    """A `quick` check sees only whether files are there, and reads none."""
    for image in _in_chunks(
        Image.objects.select_related("collection").only(*features.FIELDS, "collection__name")
    ):
        on_progress(1)
        if fault := _fault(image, quick):
            yield from _of_image(image.pk, fault)
    for query in _in_chunks(Query.objects.only("name", "content_hash")):
        if fault := _fault(query, quick):
            yield Finding(
                f"The picture of search {query.pk} is {fault}.",
                "Deletes that search.",
                partial(queries.delete, Query.objects.filter(pk=query.pk)),
            )
    if not quick:
        yield from _of_previews()


def recover(source: Path, digests: set[str]) -> None:
    """Stores again those of these originals that a backup, or a folder of pictures, has."""
    wanted = set(digests)
    for file in _in_folder(source) if source.is_dir() else _in_backup(source, wanted):
        if (digest := originals.content_hash(file)) in wanted:
            _put_back(file, digest)
            wanted.remove(digest)
        if not wanted:
            return


def _of_image(pk: int, fault: str) -> Iterator[Finding]:
    image = Image.objects.select_related("collection").filter(pk=pk).first()
    if image is None or (image.source_path and image.trashed_at):
        return
    text = f"The file of “{image}” (image {pk} of “{image.collection}”) is {fault}."
    if image.source_path:
        yield Finding(text, f"It was indexed in place: bring back {image.source_path}, or rescan its folder.")
    elif copy := _intact_copy(image.content_hash):
        yield Finding(text, "Stores it again from a copy in the site.", partial(_copy, copy))
    else:
        remedy = "Give --repair --from with a backup or a folder that has it, or delete it for good."
        yield Finding(text, remedy, lost_file=image.content_hash)


def _fault(stored: Stored, quick: bool = False) -> str:
    is_in_place = isinstance(stored, Image) and stored.source_path
    try:
        with originals.open_file(stored) as file:
            # Opening a file in place has already compared it.
            is_intact = quick or is_in_place or originals.content_hash(file) == stored.content_hash
    except MissingOriginal:
        return "missing or changed" if is_in_place else "missing"
    except OSError as error:
        raise_if_outage(error)
        return f"unreadable ({error.strerror})"
    return "" if is_intact else "damaged"


def _intact_copy(digest: str) -> Stored | None:
    in_place = Image.objects.filter(content_hash=digest).exclude(source_path="")
    copies: list[Stored] = [*in_place, *Query.objects.filter(content_hash=digest)]
    return next((copy for copy in copies if not _fault(copy)), None)


def _copy(copy: Stored) -> None:
    with originals.open_file(copy) as file:
        _put_back(file, copy.content_hash)


def _put_back(file: BinaryIO, digest: str) -> None:
    default_storage.save(originals.original_name(digest), File(file))


def _in_backup(path: Path, digests: Iterable[str]) -> Iterator[BinaryIO]:
    archive.read_header(path)
    names = {f"files/{originals.original_name(digest)}" for digest in digests}
    return (cast(BinaryIO, file) for name, file in archive.members(path) if name in names)


def _in_folder(folder: Path) -> Iterator[BinaryIO]:
    for path in folder.rglob("*"):
        if path.is_file() and os.access(path, os.R_OK):
            with path.open("rb") as file:
                yield file


def _of_previews() -> Iterator[Finding]:
    """A power cut may leave one cut short, and pages would show it so for ever."""
    derived = storages["derived"]
    for name in folders.files_in(derived, "previews"):
        with suppress(FileNotFoundError), derived.open(name) as file:
            file.seek(max(file.size - len(JPEG_END), 0))
            if name.endswith(".jpg") and file.read() != JPEG_END:
                remedy = "Deletes it, so that it is made again."
                yield Finding(f"The preview {name} is cut short.", remedy, partial(derived.delete, name))


def _in_chunks[Row: (Image, Query)](rows: QuerySet[Row]) -> Iterator[Row]:
    """Holds no cursor open, since reading the files may take hours."""
    rest = rows = rows.order_by("pk")
    while chunk := list(rest[:ROWS_AT_ONCE]):
        yield from chunk
        rest = rows.filter(pk__gt=chunk[-1].pk)
