"""The integrity check of database, files and models. It is safe while the site runs."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import BinaryIO, cast

from django.core.files import File
from django.core.files.storage import default_storage, storages
from django.db import IntegrityError, connection
from django.db.models import F, QuerySet

from recognition.errors import UserError
from recognition.indexing import index_new_images, segments
from recognition.jobs import kinds
from recognition.jobs.inline import run_here
from recognition.locks import curation_lock
from recognition.models import Box, Collection, Image, ImageClass, IndexSegment, Job, ModelVersion, Query
from recognition.searching import queries
from recognition.storage import deletion, features, folders, originals
from recognition.storage.deletion import holding_files
from recognition.storage.originals import MissingOriginal, Stored
from recognition.system import database, machine
from recognition.system.outages import raise_if_outage
from recognition.text import counted
from recognition.training import pruning
from recognition.upkeep import archive
from recognition.upkeep.archive import OnProgress, ignore_progress
from recognition.vision import Model, ModelError, Segment

RESTORE = "Restore a backup."
ROWS_AT_ONCE = 1000
JPEG_END = b"\xff\xd9"


@dataclass(frozen=True)
class Finding:
    """`remedy` says what `repair` does or, where there is none, what a person can do."""

    text: str
    remedy: str
    repair: Callable[[], object] | None = None
    lost_file: str = ""
    """The content hash of an original that only a copy from elsewhere can bring back."""


def unusable() -> Finding | None:
    """A fault that would make the other checks wrong, and their repairs harmful."""
    if damage := database.damage():
        return Finding(f"The database file is damaged: {damage}", RESTORE)
    if deletion.is_foreign():
        return Finding("The database and the files are not of one site.", deletion.FOREIGN)
    return None


def _of_database() -> Iterator[Finding]:
    # PostgreSQL never lets a reference break. SQLite does, when edited with another program.
    if connection.vendor == "sqlite":
        try:
            connection.check_constraints()
        except IntegrityError as error:
            yield Finding(str(error), "Delete that row, or restore a backup.")
    for model, owner in ((Image, "collection"), (Box, "image__collection")):
        misplaced = model.objects.exclude(image_class=None).exclude(image_class__collection=F(owner))
        if count := misplaced.count():
            yield Finding(
                f"{counted(count, model.__name__.lower())} with a class of another collection.",
                "Gives each the class of that name in its own collection.",
                partial(_reassign, misplaced, owner),
            )


def _reassign(misplaced: QuerySet, owner: str) -> None:
    with curation_lock():
        for collection_id, name in set(misplaced.values_list(owner, "image_class__name")):
            own, _ = ImageClass.objects.get_or_create(collection_id=collection_id, name=name)
            misplaced.filter(**{owner: collection_id}, image_class__name=name).update(image_class=own)
            own.collection.mark_changed()


def _of_files(quick: bool, on_progress: OnProgress) -> Iterator[Finding]:
    """Each row's file must be the one that was stored. A `quick` check only sees that it is there."""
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


def _of_models() -> Iterator[Finding]:
    for version in ModelVersion.objects.select_related("collection").order_by("pk"):
        yield from _of_version(version)


def _of_version(version: ModelVersion) -> Iterator[Finding]:
    collection = version.collection
    title, is_active = f"{version} of “{collection}”", collection.active_version_id == version.pk
    try:
        model = Model.load(folders.fetch(version.folder))
    except ModelError as error:
        if is_active:
            yield Finding(f"{title}: {error}", "Trains it again.", partial(_rebuild, version, str(error)))
        else:
            yield Finding(f"{title}: {error}", "Deletes that version.", partial(pruning.delete, version))
        return
    added, are_intact = list(version.segments.order_by("pk")), True
    for segment in added:
        try:
            Segment.load(folders.fetch(segment.folder))
        except ModelError as error:
            are_intact = False
            text = f"{title}, in the images added since training: {error}"
            yield Finding(text, "Indexes them again.", partial(_drop, segment, collection))
    # A job may be about to index them.
    is_settled = is_active and not collection.jobs.active().exists()
    if are_intact and is_settled and (unknown := segments.unindexed(collection, model, added)):
        text = f"Searches of “{collection}” cannot find {counted(len(unknown), 'image')}."
        yield Finding(text, "Indexes those that can be read.", partial(index_new_images, collection))


def _rebuild(version: ModelVersion, damage: str) -> None:
    """As an automatic run, which keeps a pin. Marked as damaged, the old version is not compared with it."""
    ModelVersion.objects.filter(pk=version.pk).update(damage=damage)
    job = run_here(
        kinds.TRAIN, version.collection, kinds.TrainingArguments(automatic=True), threads=machine.cores()
    )
    if job.state != Job.State.DONE:
        raise UserError(job.error or "The training was cancelled.")
    pruning.delete(version)


def _drop(segment: IndexSegment, collection: Collection) -> None:
    IndexSegment.objects.filter(pk=segment.pk).delete()
    ModelVersion.objects.filter(pk=segment.version_id).update(damage="")
    index_new_images(collection)


@dataclass
class CheckResult:
    remaining: list[Finding]
    repaired: list[Finding] = field(default_factory=list)


def check(quick: bool = False, on_progress: OnProgress = ignore_progress) -> list[Finding]:
    """Changes nothing. `on_progress` is told of each image."""
    if fatal := unusable():
        return [fatal]
    with holding_files():
        return [
            *_of_database(),
            *_of_files(quick, on_progress),
            *_of_models(),
        ]


def repair(
    quick: bool = False, source: Path | None = None, on_progress: OnProgress = ignore_progress
) -> CheckResult:
    """Never deletes an image. What counts as repaired is what a second check no longer finds."""
    found = check(quick, on_progress)
    if source and (lost := {finding.lost_file for finding in found} - {""}):
        recover(source, lost)
    # Files come before models, so a model is rebuilt with the images that have been brought back.
    failures = {finding.text: reason for finding in found if (reason := _attempt(finding))}
    remaining = [
        Finding(each.text, failures.get(each.text, "The repair did not help.")) if each.repair else each
        for each in (check(quick, on_progress) if found else [])
    ]
    if not remaining:
        deletion.sweep()
        deletion.delete_released()
    texts = {finding.text for finding in remaining}
    return CheckResult(remaining, [finding for finding in found if finding.text not in texts])


def _attempt(finding: Finding) -> str:
    """Why its repair failed, if it did."""
    try:
        if finding.repair:
            finding.repair()
    except UserError as error:
        return f"The repair failed. {error}"
    return ""
