"""The search page for people with no account."""

import base64
from typing import Any, BinaryIO, cast

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt

from recognition import ratelimit
from recognition.errors import UserError
from recognition.models import Collection
from recognition.models.results import NO_MATCH_MESSAGES
from recognition.pictures.decoding import decode
from recognition.storage import previews
from recognition.teams import public
from recognition.web import throttled

PHOTO_SIDE = 900


# A search changes nothing, and checking a CSRF token would read the photo before its limits are checked.
@csrf_exempt
@login_not_required
@never_cache
def search(request: HttpRequest, pk: int) -> HttpResponse:
    collection = public.get_collection(pk)

    def show(status: int = 200, **context: Any) -> HttpResponse:
        return render(request, "teams/public.html", {"collection": collection, **context}, status=status)

    if request.method != "POST":
        return show()
    try:
        public.check_limits(request)
        return show(**_result(collection, request))
    except ratelimit.TooManyAttempts as error:
        return throttled(show(problem=error), error)
    except UserError as error:
        return show(400, problem=error)


def _result(collection: Collection, request: HttpRequest) -> dict[str, Any]:
    if not (photo := cast(BinaryIO | None, request.FILES.get("photo"))):
        raise UserError("Choose a photo to search with.")
    result = public.search(collection, photo)
    photo.seek(0)
    return {
        "result": result,
        "message": NO_MATCH_MESSAGES.get(result.reason or ""),
        "best_class": next((each for each in result.classes if each.name == result.match), None),
        # The photo goes back inside the page, since it is not kept.
        "photo": base64.b64encode(previews.as_jpeg(decode(photo, PHOTO_SIDE), PHOTO_SIDE)).decode(),
    }
