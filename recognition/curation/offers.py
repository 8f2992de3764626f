"""Marking a result right or wrong offers its photo to the collection. An editor accepts or declines it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone

from recognition import access
from recognition.curation import naming, searched_photos
from recognition.curation.boxes import LabelledBox
from recognition.curation.editing import Editor, checked_name, editing
from recognition.curation.searched_photos import SearchedPhoto
from recognition.errors import UserError
from recognition.locks import curation_lock
from recognition.models import Collection, Image, ImageClass, Query, Role
from recognition.models.curation import Change, Offer
from recognition.models.queries import expiry
from recognition.models.results import SearchResult, as_area
from recognition.text import clean_text

DECIDED = "That photo has already been decided on."


def can_offer(query: Query) -> bool:
    return bool(query.user_id) and not query.similar_to_id and query.result.reason not in ("blank", "tiny")


class Correction(NamedTuple):
    """`label` is what the query's photo shows."""

    query: Query
    label: str


def offer(query: Query, right: bool, label: str = "") -> Offer:
    """`label` says what a wrong result really shows, if that is known. Offering again replaces the offer."""
    values = _values(query, right, label)
    with curation_lock():
        _open_for_offer(query)
        return Offer.objects.update_or_create(query=query, defaults=values)[0]


def offer_as(correction: Correction) -> Offer:
    return offer(correction.query, _confirms(correction), correction.label)


def add_at_once(
    collection: Collection, corrections: Sequence[Correction], user: User, role: str = Image.Role.TRAIN
) -> Change:
    """An editor's own offers, accepted as they are made. Undoing it leaves no offer behind."""
    photos = [SearchedPhoto.read(query, as_area(query.area)) for query, _ in corrections]
    summaries = []
    with editing(collection, user) as editor:
        for photo, (query, label) in zip(photos, corrections, strict=True):
            _open_for_offer(query)
            _check_role(photo, role)
            right, label = _confirms(Correction(query, label)), editor.class_named(label).name
            withdraw(query)
            editor.add([Offer(query=query, state=Offer.State.ACCEPTED, **_values(query, right, label))])
            outlines = searched_photos.proposed_boxes(query, label, right)
            summaries.append(searched_photos.add(editor, photo, label, outlines, role))
        place = "the test set" if role == Image.Role.TEST else "the collection"
        several = f"Added {len(summaries):,} searched photos to {place}."
        return editor.done(summaries[0] if len(summaries) == 1 else several)


def change_of(query: Query) -> Change | None:
    """What `add_at_once` did with this photo alone, while that can be undone."""
    made = Offer.objects.filter(query=query).first()
    if made is None:
        return None
    since = query.collection.changes.filter(user=query.user_id, created_at__gte=made.created_at)
    return since.filter(record__added__Offer=[made.pk], undone_at=None).first()


def _confirms(correction: Correction) -> bool:
    query, label = correction
    named, matched = naming.find(query.collection, clean_text(label)), _matched_class(query)
    return matched is not None and named == matched


def _matched_class(query: Query) -> ImageClass | None:
    matched = query.result.match_class_id
    return naming.current_classes(query.collection, [matched]).get(matched)


def _values(query: Query, right: bool, label: str) -> dict[str, Any]:
    if not can_offer(query):
        raise UserError("This picture cannot be offered to the collection.")
    result = query.result
    if right and not result.matched:
        raise UserError("There was no match, so say what the photo shows.")
    if right:
        label, named = "", _matched_class(query)
    else:
        label = clean_text(label) and checked_name(label)
        named = naming.find(query.collection, label)
    return {
        "was_right": right,
        "answered": _answered(result),
        "label": named.name if named else label,
        "class_id": named.pk if named else None,
        "area": query.area,
    }


def _open_for_offer(query: Query) -> None:
    if Offer.objects.filter(query=query).exclude(state=Offer.State.WAITING).exists():
        raise UserError(DECIDED)
    # Editors get as long to decide as a new query lives.
    if not Query.objects.filter(pk=query.pk).update(expires_at=expiry()):
        raise UserError("That search has been deleted.")


def _check_role(photo: SearchedPhoto, role: str) -> None:
    """A test of a photo that the model has learned would always pass."""
    query, is_test = photo.query, role == Image.Role.TEST
    if is_test and photo.area:
        raise UserError("Only a whole photo can go in the test set.")
    if query.collection.images.live().filter(content_hash=query.content_hash).exclude(role=role).exists():
        where = "the collection, so it cannot test it" if is_test else "the test set, so it cannot be added"
        raise UserError(f"{query} is in {where}.")


def _answered(result: SearchResult) -> str:
    if result.reason == "ambiguous":
        return " or ".join(result.candidates) or "One of these"
    return result.match_name


def withdraw(query: Query) -> None:
    Offer.objects.filter(query=query, state=Offer.State.WAITING).delete()


def waiting(collection: Collection) -> QuerySet[Offer]:
    offers = Offer.objects.filter(query__collection=collection, query__expires_at__gt=timezone.now())
    return (
        offers.filter(state=Offer.State.WAITING)
        .select_related("query__user", "query__collection")
        .defer("query__answer")
    )


def get(user: User, pk: int) -> Offer:
    offer = get_object_or_404(Offer.objects.select_related("query__collection"), pk=pk)
    access.require(user, offer.query.collection, Role.EDITOR)
    return offer


def get_waiting(user: User, pk: int) -> Offer:
    return get_object_or_404(waiting(get(user, pk).query.collection), pk=pk)


def current_label(offer: Offer) -> str:
    """What the offered class is called today. Empty if it has been deleted."""
    if offer.class_id is None:
        return offer.label
    named = class_of(offer)
    return named.name if named else ""


def class_of(offer: Offer) -> ImageClass | None:
    return naming.current_classes(offer.query.collection, [offer.class_id]).get(offer.class_id)


def proposed_boxes(offer: Offer, label: str | None = None) -> list[LabelledBox]:
    """The outlines that accepting it can keep as boxes."""
    label = current_label(offer) if label is None else label
    return [] if offer.area else searched_photos.proposed_boxes(offer.query, label, offer.was_right)


def accept(
    offer: Offer, label: str | None = None, user: User | None = None, outlined: bool = False
) -> Change:
    """Adds the photo, under `label` or else the one offered. With `outlined`, it gets the proposed boxes."""
    photo = SearchedPhoto.read(offer.query, as_area(offer.area))
    with editing(offer.query.collection, user) as editor:
        _decide(editor, offer, Offer.State.ACCEPTED)
        label = clean_text(current_label(offer) if label is None else label)
        outlines = proposed_boxes(offer, label) if outlined else []
        return editor.done(searched_photos.add(editor, photo, label, outlines))


def decline(offer: Offer, user: User | None = None) -> Change:
    with editing(offer.query.collection, user) as editor:
        _decide(editor, offer, Offer.State.DECLINED)
        return editor.done("Declined an offered photo.")


def _decide(editor: Editor, offer: Offer, state: str) -> None:
    if not editor.set(Offer.objects.filter(pk=offer.pk, state=Offer.State.WAITING), "state", str(state)):
        raise UserError(DECIDED)
