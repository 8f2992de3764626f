"""What the buttons of the accuracy pages do."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from recognition import access
from recognition.errors import UserError
from recognition.jobs import kinds
from recognition.models import Role
from recognition.reports import runs
from recognition.views import errors
from recognition.views.changes import back
from recognition.views.http import Request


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
    with errors.as_message(request, f"Kept “{image}” as {image.image_class}."):
        runs.confirm_label(image)
    return back(request, "report", image.collection_id)
