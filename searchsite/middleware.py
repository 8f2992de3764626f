from collections.abc import Callable, Sequence

from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse

Handler = Callable[[HttpRequest], HttpResponse]

POLICY = [
    "default-src 'self'",
    "img-src 'self' data: blob:",
    "style-src 'self' 'unsafe-inline'",
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'self'",
]


def policy(framed_by: Sequence[str] = ()) -> str:
    return "; ".join([*POLICY, f"frame-ancestors {' '.join(framed_by) or "'none'"}"])


def content_security_policy(get_response: Handler) -> Handler:
    """Pages run only the scripts that this site serves as files."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", policy())
        return response

    return middleware


def refuse_nul(get_response: Handler) -> Handler:
    """PostgreSQL can neither store nor look up a NUL character, and no address or form needs one."""

    def middleware(request: HttpRequest) -> HttpResponse:
        is_form = request.content_type == "application/x-www-form-urlencoded"
        texts = [request.path, request.GET.urlencode(), request.POST.urlencode() if is_form else ""]
        if any("\0" in text or "%00" in text for text in texts):
            raise BadRequest("Text may not hold a NUL character.")
        return get_response(request)

    return middleware
