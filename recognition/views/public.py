"""The search page for people with no account, on this site or in a frame of another."""

import base64
from functools import partial
from typing import Any, BinaryIO, cast

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt

from recognition import ratelimit
from recognition.errors import UserError
from recognition.models import Collection
from recognition.models.results import NO_MATCH_MESSAGES, PublicResult
from recognition.pictures.decoding import decode
from recognition.storage import previews
from recognition.teams import public
from recognition.web import throttled

PHOTO_SIDE = 900
THEMES = ("light", "dark")


# A search changes nothing, and checking a CSRF token would read the photo before its limits are checked.
@csrf_exempt
@login_not_required
@never_cache
def search(request: HttpRequest, pk: int, framed: bool = False) -> HttpResponse:
    collection = public.get_collection(pk)
    page = partial(show, request, "teams/public.html", collection, framed)
    if request.method != "POST":
        return page()
    try:
        public.check_limits(request)
        return page(**_result(collection, request))
    except ratelimit.TooManyAttempts as error:
        return throttled(page(problem=error), error)
    except UserError as error:
        return page(400, problem=error)


def show(
    request: HttpRequest,
    template: str,
    collection: Collection,
    framed: bool,
    status: int = 200,
    **context: Any,
) -> HttpResponse:
    """A framed page is made without the request: it sets no cookie, and shows nothing of an account."""
    theme = request.GET.get("theme") if framed and request.GET.get("theme") in THEMES else None
    names = ("embedded_search", "embedded_scan") if framed else ("public_search", "public_scan")
    back_url, scan_url = (
        reverse(name, args=[collection.pk], query={"theme": theme} if theme else None) for name in names
    )
    layout = "layouts/framed.html" if framed else "layouts/site.html"
    context |= {
        "collection": collection,
        "layout": layout,
        "theme": theme,
        "back_url": back_url,
        "scan_url": scan_url,
    }
    return HttpResponse(render_to_string(template, context, None if framed else request), status=status)


def answer_context(result: PublicResult) -> dict[str, Any]:
    return {
        "result": result,
        "message": NO_MATCH_MESSAGES.get(result.reason or ""),
        "best_class": next((each for each in result.classes if each.name == result.match), None),
    }


def _result(collection: Collection, request: HttpRequest) -> dict[str, Any]:
    if not (photo := cast(BinaryIO | None, request.FILES.get("photo"))):
        raise UserError("Choose a photo to search with.")
    result = public.search(collection, photo)
    # The photo goes back inside the page, since it is not kept.
    jpeg = previews.as_jpeg(decode(photo, PHOTO_SIDE), PHOTO_SIDE)
    return answer_context(result) | {"photo_url": f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"}
