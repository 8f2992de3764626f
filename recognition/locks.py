"""Locks between all the processes of a site, on whichever machine they run."""

import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from django.db import connection, transaction


@contextmanager
def exclusively(name: str) -> Iterator[None]:
    """A transaction that waits for any other of the same name. Keep it short."""
    with transaction.atomic():
        # SQLite's transactions already exclude each other.
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_xact_lock(%s)", [zlib.crc32(name.encode())])
        yield


def collection_lock(collection_id: int) -> AbstractContextManager[None]:
    """Guards a collection's jobs and versions."""
    return exclusively(f"jobs {collection_id}")


def curation_lock() -> AbstractContextManager[None]:
    """Guards edits. It is one lock for the site, since a move edits two collections and all share files."""
    return exclusively("curation")
