"""Puts a backup in place of a site's data, on whichever database and storage the site is set to use."""

import os
from collections.abc import Container
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.storage import default_storage, storages
from django.db import DatabaseError, OperationalError, connection, transaction

from recognition.errors import UserError
from recognition.jobs import control, workers
from recognition.models import Collection, Job, Worker
from recognition.storage import deletion, folders, originals
from recognition.system import data_folder, database, machine
from recognition.upkeep import archive, backup, tables
from recognition.upkeep.archive import Header, OnProgress

NAMES_SHOWN = 5
RUNNING = "The site is running. Stop it and its workers first."


def verify(
    path: Path, skip_damaged: bool = False, on_progress: OnProgress = archive.ignore_progress
) -> list[str]:
    """Raises unless this release can restore the backup. Returns the damaged files to leave out."""
    header = archive.read_header(path)
    damaged = archive.damaged_members(path, on_progress)
    vital = [name for name in damaged if name.partition("/")[0] not in archive.STORAGES]
    if vital or (damaged and not skip_damaged):
        hint = "Use another backup." if vital else "--skip-damaged restores the rest."
        names = ", ".join((vital or damaged)[:NAMES_SHOWN])
        raise UserError(f"{path} is damaged in {len(damaged):,} of its files, such as {names}. {hint}")
    if not tables.knows(header.migrations):
        raise UserError(f"{path} was written by a newer Treesight. Upgrade this one first.")
    return damaged


def restore(
    path: Path,
    replace: bool = False,
    skip_damaged: bool = False,
    on_progress: OnProgress = archive.ignore_progress,
) -> list[str]:
    """The database changes in one step, once every file is in place. Returns what was left out."""
    header = archive.read_header(path)
    is_readable = _check_target(replace)
    damaged = verify(path, skip_damaged, on_progress)
    if not is_readable:
        _set_sqlite_aside()
    former = set(backup.transient_files())
    # A process that starts meanwhile waits here, since it begins by migrating.
    with machine.one_at_a_time("migrate"):
        key = _unpack(path, header, set(damaged), former, on_progress)
        deletion.claim()
        data_folder.replace_secret_key(settings.DATA_DIR, key)
    # These are named by ids, which now mean other things.
    for name in former:
        default_storage.delete(name)
    database.migrate_if_needed()
    _restart_jobs()
    return damaged


def key_is_overridden() -> bool:
    """Whether the environment gives this site another secret key than the one that was restored."""
    return os.environ.get("TREESIGHT_SECRET_KEY", "") not in ("", data_folder.secret_key(settings.DATA_DIR))


def _check_target(replace: bool) -> bool:
    """Returns False for a SQLite file that is too damaged to be written to."""
    if machine.is_serving():
        raise UserError(RUNNING)
    try:
        present = connection.introspection.table_names()
        if Worker._meta.db_table in present and workers.alive().exists():
            raise UserError(RUNNING)
        has_data = any(m._meta.db_table in present and m.objects.exists() for m in (User, Collection))
        is_readable = not database.damage()
    except DatabaseError as error:
        if connection.vendor != "sqlite" or isinstance(error, OperationalError):
            raise
        has_data, is_readable = True, False
    # A new database may have been paired with the files of a site that lives on another.
    has_files = any(folders.files_in(default_storage, originals.ROOT))
    if (has_data or has_files or not is_readable) and not replace:
        raise UserError(
            "This site holds data already, so nothing was changed. "
            "Restore into a new data folder and database, or give --replace to lose what is here."
        )
    return is_readable


def _set_sqlite_aside() -> None:
    connection.close()
    name = connection.settings_dict["NAME"]
    for suffix in ("", "-wal", "-shm"):
        if (path := Path(f"{name}{suffix}")).exists():
            path.replace(f"{name}.damaged{suffix}")


def _unpack(
    path: Path, header: Header, skipped: Container[str], former: set[str], on_progress: OnProgress
) -> str:
    """Returns the secret key. Takes out of `former` each name that the backup has too."""
    key = ""
    with tables.rebuilding(header.migrations) as empty:
        for member, file in archive.members(path):
            root, _, name = member.partition("/")
            if member == archive.SECRET_KEY:
                key = file.read().decode()
            elif root == archive.TABLES:
                tables.load(empty[name.removesuffix(".jsonl")], file)
            elif root in archive.STORAGES and member not in skipped:
                storages[archive.STORAGES[root]].save(name, File(file))
                former.discard(name)
            on_progress(file.tell())
        database.raise_counters(header.counters)
    return key


def _restart_jobs() -> None:
    """Half-built models are not in a backup, so what was under way begins again."""
    Worker.objects.all().delete()
    for job in Job.objects.active().filter(cancel_requested=False).exclude(queue="").order_by("pk"):
        with transaction.atomic():
            Job.objects.filter(pk=job.pk).update(state=Job.State.CANCELLED)
            control.retry(job)
