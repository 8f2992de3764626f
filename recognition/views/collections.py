from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from recognition import access, overview, sample
from recognition.errors import UserError
from recognition.models import Role
from recognition.training import runs
from recognition.views import errors
from recognition.views.http import Request
from recognition.web import CollectionForm


def home(request: Request) -> HttpResponse:
    return render(
        request, "collections/home.html", {"cards": overview.cards(access.collections(request.user))}
    )


@errors.as_json
def create(request: Request) -> HttpResponse:
    """A script is told where to send the new collection's files."""
    form, is_script = CollectionForm(request.user, request.POST or None), not request.accepts("text/html")
    if not form.is_valid():
        if is_script and form.errors:
            raise UserError(next(iter(form.errors.values()))[0])
        return render(request, "collections/new.html", {"form": form})
    collection = access.create_collection(owner=request.user, **form.cleaned_data)
    if is_script:
        return JsonResponse({"url": reverse("upload_start", args=[collection.pk])})
    return redirect("upload", collection.pk)


@require_POST
def create_sample(request: Request) -> HttpResponse:
    existing = access.collections(request.user).filter(is_sample=True).first()
    return redirect("search", (existing or sample.create(request.user)).pk)


def headline(request: Request, pk: int) -> HttpResponse:
    collection = access.get_collection(request.user, pk)
    return render(request, "collections/headline.html", {"collection": collection})


@require_POST
def train(request: Request, pk: int) -> HttpResponse:
    runs.start(access.get_collection(request.user, pk, Role.EDITOR), request.user)
    return redirect("search", pk)
