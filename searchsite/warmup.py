"""Warms up a serving process, so that no user waits for kernels or models, and answers health checks."""

import logging
import threading
import time

from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError, Error, connection
from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache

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
    from recognition.searching.recognizers import preload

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


@login_not_required
@never_cache
def liveness(request: HttpRequest) -> HttpResponse:
    return HttpResponse("ok\n", content_type="text/plain")


@login_not_required
@never_cache
def readiness(request: HttpRequest) -> HttpResponse:
    """Searches need neither the broker nor a worker, so a process without them stays in service."""
    problem = _why_not_ready()
    return HttpResponse(f"{problem or 'ok'}\n", content_type="text/plain", status=503 if problem else 200)


def _why_not_ready() -> str:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error:
        return "The database cannot be reached."
    return "" if ready.is_set() else "The models are loading."
