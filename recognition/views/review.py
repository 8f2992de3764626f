"""What waits for an editor: offered photos, and near-duplicates."""

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from recognition import access
from recognition.curation import browsing, duplicates, offers
from recognition.forms.posted import class_name_in, id_of
from recognition.jobs import control
from recognition.models import Role
from recognition.views import errors
from recognition.views.http import Request, announce, back, paged

COPIES_SHOWN = 24


def offer_list(request: Request, pk: int) -> HttpResponse:
    collection = access.get_collection(request.user, pk, Role.EDITOR)
    page = paged(request, offers.waiting(collection), 12)
    context = {"collection": collection, "tab": "review", "part": "offers", "page": page}
    return render(request, "review/offers.html", context)


@require_POST
def decide(request: Request, pk: int) -> HttpResponse:
    offer = offers.get(request.user, pk)
    with errors.as_message(request):
        if request.POST.get("decision") == "accept":
            name = class_name_in(request.POST, offer.query.collection) if "name" in request.POST else None
            announce(request, offers.accept(offer, name, request.user, "outlined" in request.POST))
        elif request.POST.get("decision") == "decline":
            announce(request, offers.decline(offer, request.user))
    return back(request, "review", offer.query.collection_id)


def duplicate_sets(request: Request, pk: int) -> HttpResponse:
    collection = access.get_collection(request.user, pk, Role.EDITOR)
    job = duplicates.refresh(collection, request.user)
    page = paged(request, [] if job else duplicates.waiting(collection), 10)
    images = {
        image.pk: image for image in browsing.load_images([pk for ids in page for pk in ids[:COPIES_SHOWN]])
    }
    sets = [{"ids": ids, "images": [images[pk] for pk in ids if pk in images]} for ids in page]
    context = {"collection": collection, "tab": "review", "part": "duplicates", "job": job, "page": page}
    return render(request, "review/duplicates.html", {**context, "sets": sets})


@require_POST
def resolve_duplicates(request: Request, pk: int) -> HttpResponse:
    """`keep` is the id of the one to keep, or "all"."""
    collection = access.get_collection(request.user, pk, Role.EDITOR)
    ids, keep = (
        [id_of(text) for text in request.POST.get("images", "").split()],
        request.POST.get("keep", "all"),
    )
    with errors.as_message(request):
        announce(
            request, duplicates.resolve(collection, ids, None if keep == "all" else id_of(keep), request.user)
        )
    return back(request, "duplicates", pk)


@require_POST
def retry_scan(request: Request, pk: int) -> HttpResponse:
    if job := duplicates.refresh(access.get_collection(request.user, pk, Role.EDITOR), request.user):
        control.retry(job)
    return back(request, "duplicates", pk)
