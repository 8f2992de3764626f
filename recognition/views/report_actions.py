"""What the buttons of the accuracy pages do."""

from django import forms
from django.contrib import messages
from django.db.models import Model, QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from recognition import access
from recognition.curation import dismissing
from recognition.errors import UserError
from recognition.jobs import kinds
from recognition.models import ImageClass, Role
from recognition.reports import runs
from recognition.views import errors
from recognition.views.http import Request, announce, back, valid


class ShownClass(forms.Form):
    shown = forms.IntegerField(required=False)


@require_POST
def start(request: Request, pk: int) -> HttpResponse:
    collection = access.get_collection(request.user, pk, Role.EDITOR)
    field = forms.ModelChoiceField(collection.versions.all(), required=False)
    try:
        version = field.clean(request.POST.get("version")) or runs.active_version(collection)
    except forms.ValidationError, UserError:
        messages.error(request, "There is no such model to measure. Train the collection first.")
        return redirect("report", pk)
    runs.start(version, request.user, held_out="held_out" in request.POST)
    if "next" in request.POST:
        return back(request, "report", pk)
    return redirect(f"{reverse('report', args=[pk])}?version={version.pk}")


@require_POST
def start_study(request: Request, pk: int) -> HttpResponse:
    collection = access.get_collection(request.user, pk, Role.EDITOR)
    kind = request.POST.get("kind", "")
    with errors.as_message(request):
        job = runs.start_study(collection, kind, request.user)
        return redirect(reverse("studies", args=[pk], fragment=kinds.STUDY.arguments_of(job).kind))
    return redirect("studies", pk)


@require_POST
def set_threshold(request: Request, pk: int) -> HttpResponse:
    collection = access.get_collection(request.user, pk, Role.EDITOR)
    try:
        chosen = None if "reset" in request.POST else forms.FloatField().clean(request.POST.get("threshold"))
        runs.set_threshold(collection, chosen)
    except forms.ValidationError, UserError:
        messages.error(request, "A threshold is a number from 0 to 1.")
    else:
        needed = "the trained confidence" if chosen is None else f"a confidence of {chosen:.0%}"
        messages.success(request, f"A match now needs {needed}.")
    return back(request, "report", pk)


@require_POST
def confirm_label(request: Request, pk: int) -> HttpResponse:
    image = access.get_image(request.user, pk, Role.EDITOR)
    shown = valid(ShownClass(request.POST))["shown"]
    with errors.as_message(request):
        announce(request, dismissing.keep_label(image, shown, request.user))
    return back(request, "report", image.collection_id)


@require_POST
def mark_different(request: Request, pk: int) -> HttpResponse:
    first = access.get(request.user, ImageClass.objects.all(), pk)
    with errors.as_message(request):
        other = _chosen(first.collection.classes.all(), request.POST.get("other"), "The other class is gone.")
        announce(request, dismissing.mark_different(first, other, request.user))
    return back(request, "report", first.collection_id)


@require_POST
def start_comparison(request: Request, pk: int) -> HttpResponse:
    collection = access.get_collection(request.user, pk, Role.EDITOR)
    with errors.as_message(request):
        versions, gone = collection.versions.all(), "That version has been deleted."
        old, new = (_chosen(versions, request.POST.get(side), gone) for side in ("old", "new"))
        runs.start_comparison(old, new, request.user)
    return back(request, "versions", pk)


def _chosen[Row: Model](rows: QuerySet[Row], pk: str | None, if_gone: str) -> Row:
    try:
        row: Row = forms.ModelChoiceField(rows).clean(pk)
    except forms.ValidationError as error:
        raise UserError(if_gone) from error
    return row
