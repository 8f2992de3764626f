"""Readies a serving process, so that no user waits for kernels to compile or a model to load."""

import logging
import threading
import time

from django.db import DatabaseError, connection

from recognition import vision
from recognition.system import runtime
from recognition.system.machine import one_at_a_time

POLL_SECONDS = 1
LONGEST_WAIT = 5

ready = threading.Event()
logger = logging.getLogger(__name__)


def start(searches: bool = False) -> None:
    """Call after any fork. A long compilation goes on in the background while pages are served."""
    runtime.prepare()
    threading.Thread(target=_keep_models_loaded if searches else _load_kernels, daemon=True).start()
    if searches:
        ready.wait(LONGEST_WAIT)


def _load_kernels() -> None:
    # On the very first start, one process compiles and the others then load its work.
    with one_at_a_time("kernels"):
        vision.warm_up()


def _keep_models_loaded() -> None:
    from recognition.searching.preloading import preload

    _load_kernels()
    versions: set[int] = set()
    while True:
        try:
            versions = preload(versions)
        except DatabaseError as error:
            logger.info("Models are not preloaded while the database is away: %s", error)
            connection.close()
        ready.set()
        time.sleep(POLL_SECONDS)
