"""What a result's page needs so that its answer can be corrected."""

import re
from dataclasses import dataclass

from django import template
from django.http import HttpRequest

from recognition import records
from recognition.curation import naming, offers, searched_photos
from recognition.models import Image, Query
from recognition.models.curation import Change
from recognition.models.results import SearchResult

register = template.Library()

SURE = 0.9
CHOICES = 9


@dataclass(frozen=True)
class Choice:
    id: int
    title: str
    cover_id: int | None


@dataclass(frozen=True)
class Added:
    """`is_learned` says whether the result is already the class that the photo was given."""

    change: Change | None
    image: Image | None
    is_learned: bool
    look_alikes: list[Choice]


@register.filter
def is_scene(result: SearchResult) -> bool:
    """Several classes are outlined, so no one class describes the photo."""
    return len(result.counts) > 1


@register.filter
def is_unsure(result: SearchResult) -> bool:
    return not result.matched or (result.calibrated and result.confidence < SURE)


@register.filter
def likeliest(result: SearchResult) -> list[Choice]:
    return _choices({each.id: each.name for each in result.classes[:CHOICES] if not each.deleted})


@register.simple_tag
def added(request: HttpRequest, query: Query, result: SearchResult) -> Added:
    """For a query whose offer was accepted. The address names the look-alikes."""
    ids = [int(text) for text in request.GET.getlist("alike")[:CHOICES] if re.fullmatch("[0-9]{1,18}", text)]
    alike, taught = naming.current_classes(query.collection, ids), offers.class_of(query.offer)
    return Added(
        change=offers.change_of(query),
        image=searched_photos.image_of(query),
        is_learned=taught is not None and taught.pk == result.match_class_id,
        look_alikes=_choices({alike[pk].pk: alike[pk].name for pk in ids if pk in alike}),
    )


def _choices(names: dict[int, str]) -> list[Choice]:
    titles, covers = records.class_titles(names), records.covers(names)
    return [Choice(pk, titles.get(pk, name), covers.get(pk)) for pk, name in names.items()]
