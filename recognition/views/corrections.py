"""Saying what a searched photo shows, from its result's page."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from recognition import access, correcting
from recognition.curation import offers
from recognition.forms.posted import class_name_in, id_of
from recognition.models import Image, ImageClass, Query
from recognition.views import errors
from recognition.views.http import Request


@require_POST
def feedback(request: Request, pk: UUID) -> HttpResponse:
    """The form gives a `class` by its id, or a `verdict` with a typed `name`."""
    query, alike = access.get_query(request.user, pk), []
    with errors.as_message(request):
        alike = _apply(request, query)
    return redirect(reverse("result", args=[pk], query={"alike": [each.pk for each in alike]}))


def _apply(request: Request, query: Query) -> list[ImageClass]:
    verdict, label = request.POST.get("verdict"), class_name_in(request.POST, query.collection).strip()
    if "class" in request.POST:
        label = correcting.label_of(query.collection, id_of(request.POST["class"]))
    if verdict == "withdraw":
        offers.withdraw(query)
    elif verdict == "undo":
        messages.success(request, f"Undone: {correcting.undo(query, request.user).summary}")
    elif label or verdict == "test":
        role = Image.Role.TEST if verdict == "test" else Image.Role.TRAIN
        return correcting.correct(query, label, request.user, role).look_alikes
    elif verdict in ("right", "wrong"):
        offers.offer(query, verdict == "right")
    return []
