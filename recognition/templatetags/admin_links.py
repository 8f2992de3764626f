from django import template
from django.db.models import QuerySet

from recognition import access
from recognition.models import Collection, Role

register = template.Library()

NEWEST_SHOWN = 20


@register.simple_tag(takes_context=True)
def edited_collections(context: template.Context) -> QuerySet[Collection]:
    return access.collections(context["user"], Role.EDITOR).order_by("-pk")[:NEWEST_SHOWN]
