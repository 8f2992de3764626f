"""What waits for an editor: offered photos, and near-duplicates."""

from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from recognition import access
from recognition.curation import browsing, duplicates, offers
from recognition.forms.class_names import class_name_in
from recognition.forms.ids import id_of
from recognition.jobs import control
from recognition.models import Role
from recognition.models.curation import Offer
from recognition.storage import previews
from recognition.views.changes import announce, back, refusals_shown
from recognition.views.http import Request, paged

COPIES_SHOWN = 24


def _get_offer(request: Request, pk: int) -> Offer:
    offer = get_object_or_404(Offer.objects.select_related("query__collection"), pk=pk)
    access.require(request.user, offer.query.collection, Role.EDITOR)
    return offer


def offered(request: Request, pk: int) -> HttpResponse:
    collection = access.get_collection(request.user, pk, Role.EDITOR)
    page = paged(request, offers.waiting(collection), 12)
    context = {"collection": collection, "tab": "review", "part": "offers", "page": page}
    return render(request, "review/offers.html", context)


def offered_picture(request: Request, pk: int, side: int) -> FileResponse:
    """Editors see another's query only for as long as it waits for them."""
    offer = get_object_or_404(offers.waiting(_get_offer(request, pk).query.collection), pk=pk)
    return FileResponse(previews.open_preview(offer.query, side), content_type=previews.CONTENT_TYPE)


@require_POST
def decide(request: Request, pk: int) -> HttpResponse:
    offer = _get_offer(request, pk)
    with refusals_shown(request):
        if request.POST.get("decision") == "accept":
            name = class_name_in(request.POST, offer.query.collection) if "name" in request.POST else None
            announce(request, offers.accept(offer, name, request.user))
        elif request.POST.get("decision") == "decline":
            announce(request, offers.decline(offer, request.user))
    return back(request, "review", offer.query.collection_id)


def copies(request: Request, pk: int) -> HttpResponse:
    collection = access.get_collection(request.user, pk, Role.EDITOR)
    job = duplicates.refresh(collection, request.user)
    page = paged(request, [] if job else duplicates.waiting(collection), 10)
    images = {image.pk: image for image in browsing.tiles([pk for ids in page for pk in ids[:COPIES_SHOWN]])}
    sets = [{"ids": ids, "images": [images[pk] for pk in ids if pk in images]} for ids in page]
    context = {"collection": collection, "tab": "review", "part": "duplicates", "job": job, "page": page}
    return render(request, "review/duplicates.html", {**context, "sets": sets})


@require_POST
def settle_copies(request: Request, pk: int) -> HttpResponse:
    """`keep` is the id of the one to keep, or "all"."""
    collection = access.get_collection(request.user, pk, Role.EDITOR)
    ids, kept = (
        [id_of(text) for text in request.POST.get("images", "").split()],
        request.POST.get("keep", "all"),
    )
    with refusals_shown(request):
        if kept == "all":
            announce(request, duplicates.dismiss(collection, ids, request.user))
        else:
            announce(request, duplicates.keep_only(collection, ids, id_of(kept), request.user))
    return back(request, "duplicates", pk)


@require_POST
def retry_scan(request: Request, pk: int) -> HttpResponse:
    if job := duplicates.refresh(access.get_collection(request.user, pk, Role.EDITOR), request.user):
        control.retry(job)
    return back(request, "duplicates", pk)
