"""Heartbeats, and how long they may be missed."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.conf import settings
from django.db import connection
from django.utils import timezone

MISSED_BEATS = 8
logger = logging.getLogger(__name__)


def stale_before() -> datetime:
    return timezone.now() - timedelta(seconds=MISSED_BEATS * settings.JOB_HEARTBEAT_SECONDS)


def repeat(
    action: Callable[[], object], seconds: float, until: threading.Event, at_once: bool = False
) -> None:
    """Calls `action` from a new thread every `seconds`. A failure is logged, and the calls go on."""

    def loop() -> None:
        pause = 0 if at_once else seconds
        while not until.wait(pause):
            pause = seconds
            try:
                action()
            except Exception:
                logger.exception("A periodic task failed")
                connection.close()
        connection.close()

    threading.Thread(target=loop, daemon=True).start()


@contextmanager
def beating(beat: Callable[[], object]) -> Iterator[None]:
    over = threading.Event()
    repeat(beat, settings.JOB_HEARTBEAT_SECONDS, over)
    try:
        yield
    finally:
        over.set()
