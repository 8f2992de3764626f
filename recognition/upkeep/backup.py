"""Writes the whole site, as it was at one moment, to one file. The site may go on working meanwhile."""

import re
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from django.conf import settings
from django.contrib.auth.models import User
from django.core.files.storage import default_storage, storages
from django.db import connection
from django.db.models import Count
from django.utils import timezone

from recognition.errors import UserError
from recognition.importing import export
from recognition.models import Collection, Image, IndexSegment, ModelVersion
from recognition.storage import deletion, folders, originals
from recognition.storage.backend import DRAFT_PREFIX
from recognition.storage.deletion import holding_files
from recognition.system import data_folder, database
from recognition.upkeep import archive, tables
from recognition.upkeep.archive import Header, OnProgress, Writer

DATED_NAME = re.compile(r"treesight-\d{8}T\d{6}Z\.tar")
DRAFTS_KEPT_SECONDS = 3600


@dataclass
class BackupResult:
    """`faulty` names the originals that were already missing or damaged in the site."""

    path: Path
    header: Header
    faulty: list[str] = field(default_factory=list)


def write(target: Path, on_progress: OnProgress = archive.ignore_progress) -> BackupResult:
    """`target` is a new file, or a folder in which the backup is named by its time."""
    path = target / f"treesight-{timezone.now():%Y%m%dT%H%M%SZ}.tar" if target.is_dir() else target
    _check_possible(path)
    _delete_abandoned_drafts(path.parent)
    with (
        holding_files(),
        archive.writing(path, on_progress) as writer,
        tempfile.TemporaryFile("w+", dir=path.parent) as digests,
    ):
        # Files take far longer than rows, and are copied once the snapshot has ended.
        with tables.snapshot():
            written = BackupResult(path, _header())
            writer.add_text(archive.HEADER, written.header.model_dump_json(indent=1))
            writer.add_text(archive.SECRET_KEY, settings.SECRET_KEY)
            _add_tables(writer, path.parent)
            model_folders = _model_folders()
            _list_originals(digests)
        for folder in model_folders:
            for name in folders.files_in(storages["models"], folder):
                _add_file(writer, "models", name)
        for digest in map(str.strip, digests):
            if _add_file(writer, "files", originals.original_name(digest)) != digest:
                written.faulty.append(digest)
        for name in transient_files():
            if not name.startswith(f"{export.ROOT}/"):
                _add_file(writer, "files", name)
    return written


def keep_newest(folder: Path, count: int) -> list[Path]:
    """Deletes the other backups that were named by their time, and returns them."""
    older = sorted(path for path in folder.iterdir() if DATED_NAME.fullmatch(path.name))[:-count]
    for path in older:
        path.unlink()
    return older


def transient_files() -> Iterator[str]:
    """What is stored besides originals: query pictures, uploads under way, batch results and exports."""
    for root in folders.listing(default_storage, "")[0]:
        if root not in (originals.ROOT, deletion.HOLDS):
            names = folders.files_in(default_storage, root)
            yield from (name for name in names if f"/{DRAFT_PREFIX}" not in name)


def _check_possible(path: Path) -> None:
    if path.exists():
        raise UserError(f"{path} exists already. Give a new name, or a folder.")
    if not path.parent.is_dir() or path.suffix != ".tar":
        raise UserError(f"{path} is neither a folder that exists nor the name of a .tar file in one.")
    if not (User.objects.exists() or Collection.objects.exists()):
        raise UserError(
            f"The site in {settings.DATA_DIR} has no user and no collection, so nothing was written. "
            "Are TREESIGHT_DATA and DATABASE_URL the ones that it runs with?"
        )
    if deletion.is_foreign():
        raise UserError(deletion.FOREIGN)


def _delete_abandoned_drafts(folder: Path) -> None:
    for draft in folder.glob(f".*{archive.DRAFT_SUFFIX}"):
        with suppress(FileNotFoundError):
            if draft.stat().st_mtime < time.time() - DRAFTS_KEPT_SECONDS:
                draft.unlink()


def _header() -> Header:
    in_place = Image.objects.live().exclude(source_path="").values_list("collection__name")
    return Header(
        created_at=timezone.now(),
        collections=Collection.objects.count(),
        images=Image.objects.count(),
        in_place=dict(in_place.annotate(Count("pk"))),
        migrations=tables.latest_migrations(),
        counters=database.counters(),
    )


def _add_tables(writer: Writer, scratch: Path) -> None:
    for table, model in tables.current().items():
        with tempfile.TemporaryFile(dir=scratch) as file:
            tables.dump(model, file)
            writer.add(f"{archive.TABLES}/{table}.jsonl", file)


def _model_folders() -> list[str]:
    return [
        *ModelVersion.objects.values_list("folder", flat=True),
        *IndexSegment.objects.values_list("folder", flat=True),
    ]


def _list_originals(file: IO[str]) -> None:
    digests = Image.objects.filter(source_path="").order_by("content_hash").values_list("content_hash")
    file.writelines(f"{digest}\n" for (digest,) in digests.distinct().iterator())
    file.seek(0)


def _add_file(writer: Writer, root: str, name: str) -> str | None:
    """Its checksum, or None if it is not there."""
    try:
        file = storages[archive.STORAGES[root]].open(name)
    except FileNotFoundError:
        return None
    with file:
        return writer.add(f"{root}/{name}", file)


@contextmanager
def readable_database(scratch: Path) -> Iterator[None]:
    """SQLite must write beside its file even to read it, so where it cannot, it gets a copy in `scratch`."""
    if not data_folder.write_fault(settings.DATA_DIR):
        database.migrate_if_needed()
        yield
    elif connection.vendor != "sqlite":
        database.migrate()
        yield
    else:
        original = connection.settings_dict["NAME"]
        with tempfile.TemporaryDirectory(dir=scratch, prefix=".") as folder:
            connection.settings_dict["NAME"] = _copy_sqlite(Path(original), Path(folder, "copy"))
            try:
                database.migrate()
                yield
            finally:
                connection.close()
                connection.settings_dict["NAME"] = original


def _copy_sqlite(source: Path, target: Path) -> Path:
    log, index = Path(f"{source}-wal"), Path(f"{source}-shm")
    if log.exists() and index.exists() and index.stat().st_size:
        # A site may have it open, and only SQLite can then copy a single moment.
        address = f"{source.absolute().as_uri()}?mode=ro"
        with closing(sqlite3.connect(address, uri=True)) as live, closing(sqlite3.connect(target)) as copy:
            live.backup(copy)
    else:
        shutil.copyfile(source, target)
        if log.exists():
            shutil.copyfile(log, f"{target}-wal")
    return target
