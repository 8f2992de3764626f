from django import template
from django.conf import settings

from recognition import access
from recognition.curation import offers
from recognition.models import Collection, Query, Role

register = template.Library()
register.filter(offers.current_label)
register.filter(offers.class_of)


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
