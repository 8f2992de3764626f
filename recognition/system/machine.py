"""What the processes of one machine share."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from django.conf import settings

from recognition.system.cores import cores

__all__ = ["cores", "is_serving", "one_at_a_time", "serving"]


@contextmanager
def one_at_a_time(name: str) -> Iterator[None]:
    with _lock_file(name) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


@contextmanager
def serving() -> Iterator[None]:
    with _lock_file("serving") as lock:
        fcntl.flock(lock, fcntl.LOCK_SH)
        yield


def is_serving() -> bool:
    """Whether any process is inside `serving` for this data folder."""
    with _lock_file("serving") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        return False


def _lock_file(name: str) -> TextIO:
    return (settings.DATA_DIR / f".{name}.lock").open("w")
