"""Saying what a searched photo shows. An editor adds it to the collection, and a viewer offers it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Count

from recognition import access
from recognition.curation import changes, naming, offers
from recognition.curation.offers import Correction
from recognition.errors import UserError
from recognition.models import Collection, Image, ImageClass, Query, Role
from recognition.models.curation import Change
from recognition.models.results import SearchResult
from recognition.searching import queries
from recognition.searching.concurrency import Busy
from recognition.searching.recognizers import NotSearchable

MAX_AT_ONCE = 100
# A class that had this much confidence for another's photo looks like it.
ALIKE_FROM = 0.1
# With this many images, one more of a look-alike does not tip the balance.
ENOUGH_IMAGES = 5


@dataclass(frozen=True)
class Corrected:
    """`change` is None if the photo was only offered. `look_alikes` now need a photo too."""

    change: Change | None
    look_alikes: list[ImageClass]


def correct(query: Query, label: str, user: User, role: str = Image.Role.TRAIN) -> Corrected:
    """Once the photo is in the collection, `query` has the new answer."""
    before = query.result
    change = correct_all(query.collection, [Correction(query, label)], user, role)
    if change is None or role == Image.Role.TEST:
        return Corrected(change, [])
    _refresh(query)
    return Corrected(change, _look_alikes(query.collection, before, offers.class_of(query.offer)))


def correct_all(
    collection: Collection, corrections: Sequence[Correction], user: User, role: str = Image.Role.TRAIN
) -> Change | None:
    """All of them or none, as one change."""
    if not 0 < len(corrections) <= MAX_AT_ONCE:
        raise UserError(f"Select from 1 to {MAX_AT_ONCE} photos.")
    if role == Image.Role.TEST:
        access.require(user, collection, Role.EDITOR)
    if access.may(user, collection, Role.EDITOR):
        return offers.add_at_once(collection, corrections, user, role)
    with transaction.atomic():
        for correction in corrections:
            offers.offer_as(correction)
    return None


def undo(query: Query, user: User) -> Change:
    """Takes the photo out again, and gives `query` the answer without it."""
    if (change := offers.change_of(query)) is None:
        raise UserError("That has already been undone.")
    changes.check_may_undo(user, change)
    changes.undo(change)
    _refresh(query)
    return change


def label_of(collection: Collection, class_id: int) -> str:
    """For a page that names a class by its id, and may have been open for a while."""
    if found := naming.current_classes(collection, [class_id]).get(class_id):
        return found.name
    raise UserError("That class has been deleted. Choose another.")


def _refresh(query: Query) -> None:
    # The change has been made, whether or not a search can run just now.
    with suppress(NotSearchable, Busy):
        queries.refresh(query)


def _look_alikes(collection: Collection, before: SearchResult, taught: ImageClass | None) -> list[ImageClass]:
    """A real photo draws other real photos to its class, away from rivals that have only a studio picture."""
    if taught is None:
        return []
    # Several classes in one photo are not rivals.
    elsewhere = {count.class_id for count in before.counts} if len(before.counts) > 1 else set()
    rivals = [each.id for each in before.classes if each.score >= ALIKE_FROM and each.id not in elsewhere]
    current = naming.current_classes(collection, rivals)
    classes = list(dict.fromkeys(current[pk] for pk in rivals if pk in current))
    images = collection.images.searchable().filter(image_class__in=[taught, *classes])
    sizes = dict(images.values_list("image_class").annotate(size=Count("*")))
    return [each for each in classes if sizes.get(each.pk, 0) < min(sizes.get(taught.pk, 0), ENOUGH_IMAGES)]
