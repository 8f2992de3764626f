"""Plain responses when the server is busy, its disk is full, or its database or storage is unavailable."""

import errno
import logging
import sys

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, UnreadablePostError
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin
from django.views import defaults

from recognition.api.errors import error
from recognition.searching.concurrency import Busy
from recognition.system.outages import Outage

NO_ROOM = "The server cannot write to its disk, which may be full. What it held before is safe."
NO_DATABASE = "The database does not answer just now. Try again in a moment."
# PostgreSQL's classes for a lost connection, too many connections and a shutdown.
UNAVAILABLE_STATES = ("08", "53", "57")
logger = logging.getLogger(__name__)


class ServerErrorMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, exception: BaseException) -> HttpResponse | None:
        return _explained(request, exception)


def server_error(request: HttpRequest) -> HttpResponse:
    """Gets what other middleware raises, such as the look-up of a session."""
    return _explained(request, sys.exception()) or defaults.server_error(request)


def _explained(request: HttpRequest, exception: BaseException | None) -> HttpResponse | None:
    if isinstance(exception, Busy):
        return _answer(request, 503, "busy", str(exception), retry_after=1)
    if isinstance(exception, UnreadablePostError):
        return _answer(request, 408, "timeout", "The request stopped arriving. Send it again.")
    if _is_write_failure(exception):
        logger.error("The disk cannot be written to: %s", exception)
        return _answer(request, 507, "disk_full", NO_ROOM)
    if _is_database_unavailable(exception):
        return _answer(request, 503, "unavailable", NO_DATABASE, retry_after=5)
    if isinstance(exception, Outage):
        logger.error("%s (%s)", exception, exception.__cause__)
        return _answer(request, 503, "unavailable", str(exception), retry_after=5)
    return None


def _is_write_failure(exception: BaseException | None) -> bool:
    if isinstance(exception, OSError):
        return exception.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS)
    # Django wraps the database driver's own error.
    cause = getattr(exception, "__cause__", None)
    in_sqlite = getattr(cause, "sqlite_errorname", "") in ("SQLITE_FULL", "SQLITE_IOERR_WRITE")
    return in_sqlite or getattr(cause, "sqlstate", "") == "53100"


def _is_database_unavailable(exception: BaseException | None) -> bool:
    if not isinstance(exception, OperationalError | InterfaceError):
        return False
    cause = exception.__cause__
    # No state means that the server said nothing.
    state = getattr(cause, "sqlstate", "")
    is_locked = getattr(cause, "sqlite_errorname", "") == "SQLITE_BUSY"
    return state is None or state.startswith(UNAVAILABLE_STATES) or is_locked


def _answer(request: HttpRequest, status: int, code: str, text: str, retry_after: int = 0) -> HttpResponse:
    if "text/html" in request.headers.get("Accept", "") and not request.path.startswith("/api/"):
        # Without the request, whose session and messages are in the database.
        response = HttpResponse(render_to_string("503.html", {"reason": text}), status=status)
    else:
        response = error(status, text, code)
    if retry_after:
        response["Retry-After"] = retry_after
    return response
