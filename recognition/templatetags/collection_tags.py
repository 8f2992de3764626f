"""Tags and filters about a collection: roles, status and review."""

from django import template
from django.conf import settings
from django.db.models import QuerySet

from recognition import access, overview
from recognition.curation import offers
from recognition.models import Collection, Query, Role
from recognition.networks import status

register = template.Library()
register.filter(offers.current_label)
register.filter(offers.class_of)
register.filter(offers.proposed_boxes)
register.simple_tag(status.current, name="network_status")

NEWEST_SHOWN = 20
STAGE_TITLES = {
    "sift": "SIFT",
    "surf": "SURF",
    "hog": "HOG",
    "daisy": "DAISY",
    "decode": "Reading the photo",
    "learned": "DINOv2",
    "learned_classifier": "DINOv2 classifier",
    "mirror": "Mirror image",
}


@register.filter
def edits(user: access.Visitor, collection: Collection) -> bool:
    return access.may(user, collection, Role.EDITOR)


@register.filter
def owns(user: access.Visitor, collection: Collection) -> bool:
    return access.may(user, collection, Role.OWNER)


@register.simple_tag
def status_of(collection: Collection) -> overview.Status:
    return overview.status(collection)


@register.filter
def stage_title(stage: str) -> str:
    return STAGE_TITLES.get(stage, stage.replace("_", " ").capitalize())


@register.simple_tag(takes_context=True)
def edited_collections(context: template.Context) -> QuerySet[Collection]:
    return access.collections(context["user"], Role.EDITOR).order_by("-pk")[:NEWEST_SHOWN]


@register.filter
def belongs_to(user: access.Visitor, collection: Collection) -> bool:
    return access.may(user, collection, Role.VIEWER)


@register.filter
def may_offer(user: access.Visitor, query: Query) -> bool:
    return offers.can_offer(query) and belongs_to(user, query.collection)


@register.filter
def placed(corners: tuple[float, float, float, float]) -> str:
    """The style that puts a box over its picture."""
    x1, y1, x2, y2 = corners
    return f"inset: {y1:.3%} {1 - x2:.3%} {1 - y2:.3%} {x1:.3%}"


@register.filter
def review_title(collection: Collection) -> str:
    count = offers.waiting(collection).count()
    return f"Review ({count:,})" if count else "Review"


@register.simple_tag
def trash_days() -> int:
    return settings.TRASH_DAYS
