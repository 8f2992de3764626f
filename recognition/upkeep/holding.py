"""Keeps every process of the site from deleting files, for as long as something is reading them all."""

import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from recognition.jobs.heartbeat import repeat
from recognition.storage import guard

RENEWED_SECONDS = 60


@contextmanager
def holding_files() -> Iterator[None]:
    """The hold of a process that was killed lapses by itself. A full or read-only disk is read unheld."""
    name, over = f"{guard.HOLDS}/{uuid.uuid4().hex}", threading.Event()

    def renew() -> None:
        with suppress(OSError):
            default_storage.save(name, ContentFile(b""))

    renew()
    repeat(renew, RENEWED_SECONDS, until=over)
    try:
        yield
    finally:
        over.set()
        with suppress(OSError):
            default_storage.delete(name)
