"""Telling an editor what was changed, the list of changes, and undo."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from recognition import access
from recognition.curation import changes
from recognition.curation.errors import CurationError
from recognition.models import Role
from recognition.models.curation import Change
from recognition.views.http import Request, paged


def announce(request: HttpRequest, change: Change) -> None:
    """The next page shows a toast with an Undo button."""
    messages.success(request, change.summary, extra_tags=reverse("undo", args=[change.pk]))


@contextmanager
def refusals_shown(request: HttpRequest) -> Iterator[None]:
    try:
        yield
    except CurationError as error:
        messages.error(request, str(error))


def back(request: HttpRequest, page: str, pk: object) -> HttpResponse:
    """To the form's `next`, if that is a page of this site."""
    url = request.POST.get("next", "")
    is_ours = url.startswith("/") and url_has_allowed_host_and_scheme(url, allowed_hosts=None)
    return redirect(url if is_ours else reverse(page, args=[pk]))


def listing(request: Request, pk: int) -> HttpResponse:
    collection = access.get_collection(request.user, pk, Role.EDITOR)
    page = paged(request, changes.recent(collection), 30)
    context = {"collection": collection, "tab": "review", "part": "changes", "page": page}
    return render(request, "review/changes.html", context)


@require_POST
def undo(request: Request, pk: int) -> HttpResponse:
    change = get_object_or_404(Change.objects.select_related("collection", "destination"), pk=pk)
    access.require(request.user, change.collection, Role.EDITOR)
    with refusals_shown(request):
        if change.destination and not access.may(request.user, change.destination, Role.EDITOR):
            raise CurationError("Only an editor of both collections may undo a move.")
        if changes.undo(change):
            messages.warning(request, "Undone, except for what has been changed again since.")
        else:
            messages.success(request, f"Undone: {change.summary}")
    return back(request, "changes", change.collection_id)
