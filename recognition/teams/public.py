"""Search for people with no account. Their photo is not kept, and they are shown only what it matched."""

from datetime import timedelta
from typing import BinaryIO

from django.conf import settings
from django.core import signing
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from django.urls import reverse

from recognition import ratelimit
from recognition.errors import UserError
from recognition.models import Collection, FieldValue, Image
from recognition.models.results import FoundClass, PublicImage, PublicResult, SearchResult
from recognition.ratelimit import Limit
from recognition.searching.recognizers import NotSearchable
from recognition.searching.search import search as search_as_member
from recognition.searching.titles import add_records
from recognition.vision import SearchOptions

MAX_BYTES = 50 * 2**20
RESULTS_SHOWN = 6
# All visitors together may search this many times as often as one.
SITE_LIMIT_FACTOR = 10
THUMBNAIL_LIFETIME = timedelta(hours=1)
SALT = "public-picture"


def get_collection(pk: int) -> Collection:
    return get_object_or_404(Collection, pk=pk, public_search=True)


def check_limits(request: HttpRequest) -> None:
    """Call before reading the request's body."""
    if int(request.META.get("CONTENT_LENGTH") or 0) > MAX_BYTES:
        raise UserError(f"That photo is larger than {MAX_BYTES >> 20} MB. Send a smaller one.")
    address = ratelimit.address_of(request)
    rate, minute = settings.PUBLIC_SEARCHES, timedelta(minutes=1)
    limits = Limit(f"search {address}", rate, minute), Limit("all searches", rate * SITE_LIMIT_FACTOR, minute)
    ratelimit.spend("searches", *limits)


def search(collection: Collection, photo: BinaryIO) -> PublicResult:
    """Leaves out file names, private fields and guesses, with which a stranger could list a collection."""
    try:
        result = search_as_member(collection, photo, SearchOptions(top=RESULTS_SHOWN), for_visitor=True)
    except NotSearchable as error:
        raise NotSearchable("This collection cannot be searched just now.") from error
    regions = result.regions if result.matched else []
    shown = {result.match_class_id, *(region.class_id for region in regions)} - {None}
    add_records([result], public=True)
    classes = [each for each in result.classes if each.id in shown]
    visible = {
        "classes": [dict(each) for each in classes],
        "images": _pictures(result, classes),
        "regions": [dict(region) for region in regions],
        "match_extra": result.match_extra if result.matched else {},
    }
    # Validation drops the keys that are not public.
    return PublicResult.model_validate(dict(result) | visible)


def _pictures(result: SearchResult, classes: list[FoundClass]) -> list[PublicImage]:
    """Each class's cover. The matched image shows only if it has no class, or a public value of its own."""
    pictures = {
        each.cover_id: dict(each, class_name=each.name) for each in classes if each.cover_id is not None
    }
    for image in result.images:
        if result.match_image and image.id == result.match_image.id:
            own = FieldValue.objects.filter(image=image.id, field__public=True)
            if image.class_id is None or own.exists():
                pictures = {image.id: {}} | pictures | {image.id: dict(image)}
    return [PublicImage.model_validate(found | {"thumbnail": _address(pk)}) for pk, found in pictures.items()]


def _address(image_id: int) -> str:
    return reverse("public_picture", args=[signing.dumps(image_id, salt=SALT)])


def get_image(key: str) -> Image:
    """An image that a recent search matched, for as long as it is still public."""
    try:
        pk = signing.loads(key, salt=SALT, max_age=THUMBNAIL_LIFETIME)
    except signing.BadSignature as error:
        raise Http404 from error
    return get_object_or_404(Image.objects.searchable(), pk=pk, collection__public_search=True)
