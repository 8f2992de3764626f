"""Bounds the searches under way in a web process, so that overload is refused and does not pile up."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext


class Busy(Exception):
    """Not a `UserError`: the request was fine, and every door answers 503."""


class SearchLimiter:
    """Of the `admitted`, only `running` search at once, which bounds their memory. The others wait."""

    def __init__(self, running: int, admitted: int) -> None:
        self._running, self._admitted = threading.Semaphore(running), threading.Semaphore(admitted)

    @contextmanager
    def slot(self) -> Iterator[None]:
        if not self._admitted.acquire(blocking=False):
            raise Busy("The server is busy. Try again in a moment.")
        try:
            with self._running:
                yield
        finally:
            self._admitted.release()


limiter: SearchLimiter | None = None
"""Web processes set it. Commands and workers are bounded by their own threads."""


def slot() -> AbstractContextManager[None]:
    return limiter.slot() if limiter else nullcontext()
