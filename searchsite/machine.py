"""What the processes of one machine share."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings

from recognition.vision.cores import cores

__all__ = ["cores", "one_at_a_time"]


@contextmanager
def one_at_a_time(name: str) -> Iterator[None]:
    with (settings.DATA_DIR / f".{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
