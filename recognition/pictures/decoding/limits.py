"""How large an image may be, and how much memory the threads of a process may spend on decoding."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from recognition.errors import UserError

MAX_PIXELS = 500_000_000
# Memory goes by rows as well as by pixels, so a very thin image costs far more than its area says.
MAX_SIDE = 100_000
MAX_FILE_BYTES = 2 * 1024**3
MEMORY_BYTES = 3 * 1024**3


class UnreadableImage(UserError):
    """Its text is for users."""


def check_file_size(size: int) -> None:
    if size == 0:
        raise UnreadableImage("The file is empty.")
    if size > MAX_FILE_BYTES:
        raise UnreadableImage(f"The file is larger than the limit of {MAX_FILE_BYTES // 1024**3} GB.")


def check_pixels(width: int, height: int) -> None:
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
        raise UnreadableImage(
            f"The image has {width:,} × {height:,} pixels. The limit is {MAX_PIXELS // 10**6} megapixels, "
            f"and {MAX_SIDE:,} pixels a side."
        )


class MemoryBudget:
    """Makes a large decode wait until those under way have left it room."""

    def __init__(self, total: int) -> None:
        self._total = self._free = total
        self._changed = threading.Condition()

    @contextmanager
    def reserve(self, size: int) -> Iterator[None]:
        if size > self._total:
            raise UnreadableImage(
                f"Reading this image would take more than the limit of {self._total // 1024**3} GB of "
                "memory. Save it as JPEG, PNG or TIFF, or at a smaller size."
            )
        with self._changed:
            self._changed.wait_for(lambda: self._free >= size)
            self._free -= size
        try:
            yield
        finally:
            with self._changed:
                self._free += size
                self._changed.notify_all()


BUDGET = MemoryBudget(MEMORY_BYTES)
