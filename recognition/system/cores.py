"""How many cores this process may use, and threads to use them."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager


def cores() -> int:
    return os.process_cpu_count() or 1


@contextmanager
def thread_pool(most: int = 8) -> Iterator[ThreadPoolExecutor]:
    """A thread a core. Leaving early drops the work that has not begun."""
    pool = ThreadPoolExecutor(min(cores(), most))
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)
