"""Marking a result right or wrong offers its photo to the collection. An editor accepts or declines it."""

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone

from recognition import access
from recognition.curation import boxes, naming
from recognition.curation.editing import Editor, checked_name, editing
from recognition.curation.images import set_class
from recognition.errors import UserError
from recognition.locks import taking_turn
from recognition.models import Collection, Image, ImageClass, Query, Role
from recognition.models.curation import Change, Offer
from recognition.models.queries import expiry
from recognition.models.results import SearchResult
from recognition.pictures.decoding import UnreadableImage, decode
from recognition.pictures.fingerprint import fingerprint
from recognition.storage import originals, previews
from recognition.text import clean_text

DECIDED = "That photo has already been decided on."


def can_offer(query: Query) -> bool:
    return bool(query.user_id) and not query.similar_to_id and query.result.reason not in ("blank", "tiny")


def offer(query: Query, right: bool, label: str = "") -> Offer:
    """`label` says what a wrong result really shows, if that is known. Offering again replaces the offer."""
    if not can_offer(query):
        raise UserError("This picture cannot be offered to the collection.")
    result = query.result
    if right and not result.matched:
        raise UserError("There was no match, so say what the photo shows.")
    if right:
        label, matched = "", result.match_class_id
        named = naming.current_classes(query.collection, [matched]).get(matched)
    else:
        label = clean_text(label) and checked_name(label)
        named = naming.find(query.collection, label)
    values = {
        "was_right": right,
        "answered": _answered(result),
        "label": named.name if named else label,
        "class_id": named.pk if named else None,
        "area": query.area,
    }
    with taking_turn():
        if Offer.objects.filter(query=query).exclude(state=Offer.State.WAITING).exists():
            raise UserError(DECIDED)
        # Editors get as long to decide as a new query lives.
        Query.objects.filter(pk=query.pk).update(expires_at=expiry())
        return Offer.objects.update_or_create(query=query, defaults=values)[0]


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


def accept(offer: Offer, label: str | None = None, user: User | None = None) -> Change:
    """Adds the photo, under `label` or else the one offered. A searched part becomes a box."""
    new = _new_image(offer.query)
    with editing(offer.query.collection, user) as editor:
        _decide(editor, offer, Offer.State.ACCEPTED)
        label = clean_text(current_label(offer) if label is None else label)
        image = _stored(offer.query, new)
        if not editor.set(Image.objects.all(), "trashed_at", None, [image.pk]):
            return editor.done(_fill_in(editor, image, label, offer.area))
        if label:
            return editor.done(f"Added {image} to “{_label(editor, image, label, offer.area)}”.")
        kept = image.image_class
        return editor.done(f"Added {image} to “{kept}”." if kept else f"Added {image}, unlabelled.")


def decline(offer: Offer, user: User | None = None) -> Change:
    with editing(offer.query.collection, user) as editor:
        _decide(editor, offer, Offer.State.DECLINED)
        return editor.done("Declined an offered photo.")


def _fill_in(editor: Editor, image: Image, label: str, area: list[float] | None) -> str:
    """An offer may fill in what a stored image lacks, but overrules nothing. Says what it did."""
    had = f"The collection already had that photo, as {image}."
    if label and not image.image_class:
        return f"{had} It is now labelled “{_label(editor, image, label, area)}”."
    # A first box would narrow what the model learns from the image to that box.
    if label and area and image.boxes.exists() and _add_box(editor, image, label, area):
        return f"{had} It got one more box."
    return f"{had} It stays in “{image.image_class}”." if image.image_class else had


def _label(editor: Editor, image: Image, label: str, area: list[float] | None) -> ImageClass:
    image_class = editor.class_named(label)
    set_class(editor, [image.pk], image_class.pk)
    if area:
        _add_box(editor, image, label, area)
    return image_class


def _add_box(editor: Editor, image: Image, label: str, area: list[float]) -> bool:
    if any(list(box.corners) == list(area) for box in boxes.of(image)):
        return False
    editor.add([boxes.row(image, editor.class_named(label), area)])
    return True


def _decide(editor: Editor, offer: Offer, state: str) -> None:
    if not editor.set(Offer.objects.filter(pk=offer.pk, state=Offer.State.WAITING), "state", str(state)):
        raise UserError(DECIDED)


def _new_image(query: Query) -> Image:
    """An unsaved row, in the trash: accepting takes it out, and undoing that puts it back."""
    image = Image(collection=query.collection, content_hash=query.content_hash, trashed_at=timezone.now())
    image.name = clean_text(query.name) or "Offered photo"
    try:
        with originals.open_file(query) as file:
            picture = decode(file, previews.THUMBNAIL)
            image.file_size = file.seek(0, 2)
    except (originals.MissingOriginal, UnreadableImage) as error:
        raise UserError(str(error)) from error
    image.width, image.height = picture.full_size
    image.fingerprint = fingerprint(picture.within(previews.THUMBNAIL))
    return image


def _stored(query: Query, new: Image) -> Image:
    """The collection's own image of this file, if it has one."""
    with originals.open_file(query) as file:
        originals.save(file, query.content_hash)
    same = query.collection.images.filter(content_hash=query.content_hash, role=Image.Role.TRAIN)
    if known := same.live().first() or same.first():
        return known
    new.save()
    return new
