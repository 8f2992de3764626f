"""Live scanning. A page's script posts camera frames to the page's own address, and none is kept."""

from typing import BinaryIO, cast

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt

from recognition import access
from recognition.errors import UserError
from recognition.models.results import PublicResult, SearchResult
from recognition.ratelimit import TooManyAttempts
from recognition.searching.search import search
from recognition.teams import public
from recognition.views import errors
from recognition.views import public as public_page
from recognition.views.http import Request
from recognition.views.results import answer_context
from recognition.web import throttled

# The least time between two frames. A visitor's frames count against the limit of public searches.
MEMBER_GAP_MS, VISITOR_GAP_MS = 250, 1500
SAID = {"match", "match_title", "match_extra", "match_image", "reason", "candidates", "decided_by"}


@never_cache
@errors.as_json
def for_member(request: Request, pk: int) -> HttpResponse:
    collection = access.get_collection(request.user, pk)
    if request.method == "POST":
        result = search(collection, _frame(request))
        return _reply(result, render_to_string("search/answer.html", answer_context(collection, result)))
    if not collection.active_version_id:
        return redirect("search", pk)
    context = {
        "layout": "layouts/site.html",
        "back_url": reverse("search", args=[pk]),
        "gap_ms": MEMBER_GAP_MS,
    }
    return render(request, "search/scan.html", {"collection": collection, **context})


# As on the public page, the limits are checked before the body is read.
@csrf_exempt
@login_not_required
@never_cache
@errors.as_json
def for_visitor(request: HttpRequest, pk: int, framed: bool = False) -> HttpResponse:
    collection = public.get_collection(pk)
    if request.method != "POST":
        return public_page.show(request, "search/scan.html", collection, framed, gap_ms=VISITOR_GAP_MS)
    try:
        public.check_limits(request)
    except TooManyAttempts as error:
        return throttled(JsonResponse({"error": str(error)}), error)
    result = public.search(collection, _frame(request))
    return _reply(result, render_to_string("teams/public_answer.html", public_page.answer_context(result)))


def _frame(request: HttpRequest) -> BinaryIO:
    if "photo" not in request.FILES:
        raise UserError("The camera’s picture did not arrive. Reload the page.")
    return cast(BinaryIO, request.FILES["photo"])


def _reply(result: SearchResult | PublicResult, answer: str) -> JsonResponse:
    """`identity` changes when the answer says something else, and not with every frame's confidence."""
    said = result.model_dump(include=SAID)
    return JsonResponse(
        {
            "matched": result.matched,
            "found": result.matched or result.reason == "ambiguous",
            "identity": repr([said, round(result.confidence, 1)]),
            "answer": answer,
            "outlines": render_to_string("teams/outlines.html", {"result": result}) if result.matched else "",
        }
    )
