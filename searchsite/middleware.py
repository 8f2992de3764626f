"""What other websites may do with this one's pages, and what no request may hold."""

from collections.abc import Callable, Sequence

from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.utils.cache import patch_vary_headers

from recognition.teams import websites

Handler = Callable[[HttpRequest], HttpResponse]

POLICY = [
    "default-src 'self'",
    "img-src 'self' data: blob:",
    "style-src 'self' 'unsafe-inline'",
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'self'",
]
# These pages show nothing of a visitor's account, so a frame around them has nothing to hijack.
FRAMED_VIEWS = ("embedded_search", "embedded_scan")
CALLED_VIEW = "api:search_publicly"
PREFLIGHT_SECONDS = 600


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


def cross_origin(get_response: Handler) -> Handler:
    """Lets the websites that a collection lists frame its public search and call it. Nothing else is opened.

    It goes outside all that makes errors, since a website must be able to show those too.
    """

    def open_to_websites(request: HttpRequest) -> HttpResponse:
        response, match = get_response(request), request.resolver_match
        if match and match.view_name in FRAMED_VIEWS:
            response["Content-Security-Policy"] = policy(websites.allowed_origins(match.kwargs["pk"]))
            # It cannot name a website, and browsers put `frame-ancestors` before it.
            del response["X-Frame-Options"]
        elif match and match.view_name == CALLED_VIEW:
            origin = request.headers.get("Origin")
            if origin and origin in websites.allowed_origins(match.kwargs["collection_id"]):
                response = _preflight() if request.method == "OPTIONS" else response
                # With no Access-Control-Allow-Credentials, browsers refuse a call that carries cookies.
                response["Access-Control-Allow-Origin"] = origin
                response["Access-Control-Expose-Headers"] = "Retry-After"
            patch_vary_headers(response, ["Origin"])
        return response

    return open_to_websites


def _preflight() -> HttpResponse:
    """No header is allowed, so that nobody is tempted to put a token in a web page."""
    headers = {"Access-Control-Allow-Methods": "POST", "Access-Control-Max-Age": PREFLIGHT_SECONDS}
    return HttpResponse(status=204, headers=headers)
