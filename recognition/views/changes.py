"""The list of changes, and undo."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from recognition import access
from recognition.curation import changes
from recognition.models import Role
from recognition.models.curation import Change
from recognition.views import errors
from recognition.views.http import Request, back, paged


def listing(request: Request, pk: int) -> HttpResponse:
    collection = access.get_collection(request.user, pk, Role.EDITOR)
    page = paged(request, changes.recent(collection), 30)
    context = {"collection": collection, "tab": "review", "part": "changes", "page": page}
    return render(request, "review/changes.html", context)


@require_POST
def undo(request: Request, pk: int) -> HttpResponse:
    change = get_object_or_404(Change.objects.select_related("collection", "destination"), pk=pk)
    with errors.as_message(request):
        changes.check_may_undo(request.user, change)
        if changes.undo(change):
            messages.warning(request, "Undone, except for what has been changed again since.")
        else:
            messages.success(request, f"Undone: {change.summary}")
    return back(request, "changes", change.collection_id)
