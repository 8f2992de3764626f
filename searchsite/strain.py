"""Plain answers for a server that has too many searches, or no room to write."""

import errno
import logging

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from recognition.api.errors import error
from recognition.searching.turns import Busy

NO_ROOM = "The server cannot write to its disk, which may be full. What it held before is safe."
logger = logging.getLogger(__name__)


class StrainMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if isinstance(exception, Busy):
            response = _answer(request, 503, "busy", str(exception))
            response["Retry-After"] = 1
            return response
        if _is_write_failure(exception):
            logger.error("The disk cannot be written to: %s", exception)
            return _answer(request, 507, "disk_full", NO_ROOM)
        return None


def _is_write_failure(exception: Exception) -> bool:
    if isinstance(exception, OSError):
        return exception.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    # Django wraps the database driver's own error.
    cause = exception.__cause__
    in_sqlite = getattr(cause, "sqlite_errorname", "") in ("SQLITE_FULL", "SQLITE_IOERR_WRITE")
    return in_sqlite or getattr(cause, "sqlstate", "") == "53100"


def _answer(request: HttpRequest, status: int, code: str, text: str) -> HttpResponse:
    if "text/html" in request.headers.get("Accept", "") and not request.path.startswith("/api/"):
        return render(request, "503.html", {"reason": text}, status=status)
    return error(status, text, code)
