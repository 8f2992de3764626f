from django import template

from recognition import access, overview
from recognition.models import Collection, Role

register = template.Library()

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
