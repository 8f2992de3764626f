"""Opens the database of a data folder that may be full or read-only, which is when a backup matters most."""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.conf import settings
from django.db import connection

from recognition.system import data_folder, database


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
            connection.settings_dict["NAME"] = _copy(Path(original), Path(folder, "copy"))
            try:
                database.migrate()
                yield
            finally:
                connection.close()
                connection.settings_dict["NAME"] = original


def _copy(source: Path, target: Path) -> Path:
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
