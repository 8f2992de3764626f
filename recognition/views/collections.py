from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from recognition import access, overview, sample
from recognition.forms.collections import CollectionForm
from recognition.models import Role
from recognition.training import runs
from recognition.views.http import Request


def home(request: Request) -> HttpResponse:
    return render(
        request, "collections/home.html", {"cards": overview.cards(access.collections(request.user))}
    )


def create(request: Request) -> HttpResponse:
    form = CollectionForm(request.POST or None)
    if not form.is_valid():
        return render(request, "collections/new.html", {"form": form})
    collection = access.create_collection(owner=request.user, **form.cleaned_data)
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
