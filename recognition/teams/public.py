"""Search for people with no account. Their photo is not kept, and they are shown only what it matched."""

from datetime import timedelta
from typing import Any, BinaryIO

from django.conf import settings
from django.core import signing
from django.http import Http404
from django.shortcuts import get_object_or_404

from recognition import ratelimit
from recognition.models import Collection, Image
from recognition.ratelimit import Limit
from recognition.searching.recognizers import NotSearchable
from recognition.searching.search import search as search_as_member
from recognition.teams.errors import TeamError
from recognition.vision import SearchOptions

MOST_BYTES = 50 * 2**20
SHOWN = 6
# All visitors together may search this many times as often as one.
CROWD = 10
PICTURES_LAST = timedelta(hours=1)
SALT = "public-picture"


def get_collection(pk: int) -> Collection:
    return get_object_or_404(Collection, pk=pk, public_search=True)


def admit(address: str, size: int) -> None:
    """Call before reading the request's `size` bytes."""
    if size > MOST_BYTES:
        raise TeamError(f"That photo is larger than {MOST_BYTES >> 20} MB. Send a smaller one.")
    rate, minute = settings.PUBLIC_SEARCHES, timedelta(minutes=1)
    limits = Limit(f"search {address}", rate, minute), Limit("all searches", rate * CROWD, minute)
    ratelimit.spend("searches", *limits)


def search(collection: Collection, photo: BinaryIO) -> dict[str, Any]:
    """Leaves out file names, imported columns and guesses, with which a stranger could list a collection."""
    try:
        answer = search_as_member(collection, photo, SearchOptions(top=SHOWN))
    except NotSearchable as error:
        raise NotSearchable("This collection cannot be searched just now.") from error
    regions = answer["regions"] if answer["matched"] else []
    shown = {answer["match_class_id"], *(region["class_id"] for region in regions)} - {None}
    best = answer["match_image"] and answer["match_image"]["id"]
    return {
        **_only(answer, "match", "matched", "confidence", "reason", "size"),
        "classes": [
            _only(c, "name", "score", "notes", "link") for c in answer["classes"] if c["id"] in shown
        ],
        "images": [
            {**_only(image, "class", "score"), "key": signing.dumps(image["id"], salt=SALT)}
            for image in answer["images"]
            if image["class_id"] in shown or (answer["matched"] and image["id"] == best)
        ],
        "regions": [_only(region, "class", "score", "box", "polygon") for region in regions],
    }


def get_image(key: str) -> Image:
    """An image that a recent search matched, for as long as it is still public."""
    try:
        pk = signing.loads(key, salt=SALT, max_age=PICTURES_LAST)
    except signing.BadSignature as error:
        raise Http404 from error
    return get_object_or_404(Image.objects.searchable(), pk=pk, collection__public_search=True)


def _only(found: dict[str, Any], *keys: str) -> dict[str, Any]:
    return {key: found[key] for key in keys}
