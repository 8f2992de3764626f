"""The broker of a site without Redis: a Kombu transport whose messages are rows in a SQLite file."""

import json
import logging
import sqlite3
from contextlib import closing
from pathlib import Path
from queue import Empty
from typing import Any

from django.conf import settings
from kombu.transport import virtual

FILE = "broker.sqlite3"
DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
logger = logging.getLogger(__name__)


class Channel(virtual.Channel):
    def _put(self, queue: str, message: dict[str, Any], **_: object) -> None:
        _execute("INSERT INTO message (queue, payload) VALUES (?, ?)", queue, json.dumps(message))

    def _get(self, queue: str, timeout: float | None = None) -> dict[str, Any]:
        oldest = "SELECT min(id) FROM message WHERE queue = ?"
        taken = _execute(f"DELETE FROM message WHERE id = ({oldest}) RETURNING payload", queue)
        try:
            return json.loads(taken[0][0])
        except IndexError, ValueError:
            raise Empty from None

    def _purge(self, queue: str) -> int:
        return len(_execute("DELETE FROM message WHERE queue = ? RETURNING id", queue))


class Transport(virtual.Transport):
    Channel = Channel
    driver_type = driver_name = "sqlite"
    polling_interval = 0.1
    connection_errors = (sqlite3.Error,)


def _execute(statement: str, *values: str) -> list[Any]:
    """A damaged file is thrown away: the steps of its messages are sent again."""
    path = settings.DATA_DIR / FILE
    try:
        return _execute_in(path, statement, values)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF not in DAMAGED:
            raise
        logger.warning("%s was damaged, and is made again.", path)
        path.unlink(missing_ok=True)
        return _execute_in(path, statement, values)


def _execute_in(path: Path, statement: str, values: tuple[str, ...]) -> list[Any]:
    # Opened anew each time, so that all processes meet in the same file even after it was deleted.
    with closing(sqlite3.connect(path, timeout=10, autocommit=True)) as database:
        database.execute("PRAGMA synchronous = OFF")
        database.execute("CREATE TABLE IF NOT EXISTS message (id INTEGER PRIMARY KEY, queue, payload)")
        return database.execute(statement, values).fetchall()
