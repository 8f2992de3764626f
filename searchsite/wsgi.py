"""The WSGI application, which also takes chunked requests."""

import os
import tempfile
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.conf import settings
from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "searchsite.settings")
BLOCK = 2**20
LIMIT = 256 * BLOCK
"""Nobody has been checked yet when the body is read."""
TOO_LARGE = f"A chunked body may have at most {LIMIT // BLOCK} MB. Send a larger one with a Content-Length."


def with_lengths(application: WSGIApplication) -> WSGIApplication:
    """Django reads a body only as far as its Content-Length, which a chunked request lacks."""

    def measured(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        is_chunked = "chunked" in environ.get("HTTP_TRANSFER_ENCODING", "").lower()
        # Unless the server promises an end to the input, reading on would hang.
        if not (is_chunked and environ.get("wsgi.input_terminated")):
            return application(environ, start_response)
        with tempfile.SpooledTemporaryFile(BLOCK, dir=str(settings.DATA_DIR)) as body:
            while block := environ["wsgi.input"].read(BLOCK):
                body.write(block)
                if body.tell() > LIMIT:
                    return _refuse(start_response)
            environ |= {"CONTENT_LENGTH": str(body.tell()), "wsgi.input": body}
            body.seek(0)
            return application(environ, start_response)

    return measured


def _refuse(start_response: StartResponse) -> Iterable[bytes]:
    # Imported late: this module is loaded before Django is set up.
    from recognition.api.errors import error

    refusal = error(413, TOO_LARGE)
    start_response(f"413 {refusal.reason_phrase}", list(refusal.items()))
    return refusal


application = with_lengths(get_wsgi_application())
