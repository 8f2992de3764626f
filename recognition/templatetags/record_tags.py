"""Tags and filters that show records."""

from dataclasses import dataclass
from typing import Any

from django import template
from django.urls import reverse

from recognition import access, records
from recognition.models import Image, ImageClass, RecordField, Role
from recognition.records import parsing

register = template.Library()
register.filter("web_address", parsing.link)


@dataclass(frozen=True)
class Cell:
    field: RecordField
    own: str
    inherited: str

    @property
    def text(self) -> str:
        return self.own or self.inherited

    @property
    def fits(self) -> bool:
        return not self.own or records.fits(self.field, self.own)


@register.filter
def extra(image: Image) -> dict[str, str]:
    return records.as_extra(records.of_image(image))


@register.simple_tag
def facts(extra: dict[str, str], heading: str) -> list[tuple[str, str]]:
    return [(name, text) for name, text in dict(extra).items() if text != heading]


@register.filter
def cells(owner: Image | ImageClass, fields: list[RecordField]) -> list[Cell]:
    parent = owner.image_class if isinstance(owner, Image) else None
    own, inherited = (
        {value.field_id: value.text for value in each.field_values.all()} if each else {}
        for each in (owner, parent)
    )
    return [Cell(field, own.get(field.pk, ""), inherited.get(field.pk, "")) for field in fields]


@register.filter
def values_url(owner: Image | ImageClass) -> str:
    return reverse("edit_image_value" if isinstance(owner, Image) else "edit_class_value", args=[owner.pk])


@register.filter
def titled(owner: Image | ImageClass | None) -> str:
    """Its title, or else its class's name. For one at a time: it makes a query."""
    if isinstance(owner, Image):
        name = owner.image_class.name if owner.image_class else owner.name
        return records.image_titles([owner.pk]).get(owner.pk, name)
    return class_title(owner.pk) or owner.name if owner else ""


@register.filter
def class_title(class_id: int) -> str:
    return records.class_titles([class_id]).get(class_id, "")


@register.filter
def cover_id(image_class: ImageClass | None) -> int | None:
    return records.covers([image_class.pk]).get(image_class.pk) if image_class else None


@register.filter
def with_titles(images: list[Image]) -> list[tuple[Image, str]]:
    """Each with its title, or else its class's name, or else nothing."""
    titles = records.image_titles(image.pk for image in images)
    return [(image, titles.get(image.pk) or str(image.image_class or "")) for image in images]


@register.inclusion_tag("records/record.html", takes_context=True)
def record(context: template.Context, owner: Image | ImageClass) -> dict[str, Any]:
    """The values of one class or image, which an editor can change in place."""
    may_edit = access.may(context["user"], owner.collection, Role.EDITOR)
    found = cells(owner, list(records.fields(owner.collection)))
    return {
        "owner": owner,
        "may_edit": may_edit,
        "cells": [cell for cell in found if may_edit or cell.text],
        "inherits": any(cell.inherited for cell in found),
    }
