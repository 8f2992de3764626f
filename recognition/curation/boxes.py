"""The boxes that are drawn on an image."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.contrib.auth.models import User

from recognition.curation import naming
from recognition.curation.editing import editing
from recognition.curation.images import live_ids
from recognition.errors import UserError
from recognition.models import Box, Image, ImageClass
from recognition.models.curation import Change
from recognition.models.results import Area, as_area
from recognition.text import counted

MAX_BOXES = 5000
NEARLY_ALL = 0.9
"""A box around more of its picture than this says nothing, so it is never proposed."""
SAME_OBJECT = 0.5
"""Two boxes are around one object from this intersection over union."""


@dataclass(frozen=True)
class LabelledBox:
    label: str
    corners: Area


def of(image: Image) -> list[LabelledBox]:
    rows = image.boxes.order_by("pk").values_list("image_class__name", "x1", "y1", "x2", "y2")
    return [LabelledBox(row[0], row[1:]) for row in rows]


def replace(
    image: Image,
    boxes: Sequence[LabelledBox],
    user: User | None = None,
    seen: Sequence[LabelledBox] | None = None,
) -> Change:
    """Give the boxes as they were `seen`, and nobody's work since then is overwritten."""
    _check(boxes)
    with editing(image.collection, user) as editor:
        live_ids(image.collection, [image.pk])
        if seen is not None and list(seen) != of(image):
            raise UserError("These boxes have been changed since you opened them. Reload the page.")
        classes = {label: editor.class_named(label) for label in {box.label for box in boxes}}
        editor.remove(image.boxes.all())
        editor.add(row(image, classes[box.label], box.corners) for box in boxes)
        return editor.done(f"Saved {counted(len(boxes), 'box')} on {image}.")


def with_current_names(
    image: Image, boxes: Sequence[LabelledBox], shown: naming.ShownClasses
) -> list[LabelledBox]:
    labels = naming.current_names(image.collection, (box.label for box in boxes), shown)
    return [LabelledBox(label, box.corners) for label, box in zip(labels, boxes, strict=True)]


def size(corners: Sequence[float]) -> float:
    return max(corners[2] - corners[0], 0) * max(corners[3] - corners[1], 0)


def is_same_object(first: Sequence[float], second: Sequence[float]) -> bool:
    shared = size(
        [*map(max, first[:2], second[:2], strict=True), *map(min, first[2:], second[2:], strict=True)]
    )
    return shared >= SAME_OBJECT * (size(first) + size(second) - shared)


def row(image: Image, image_class: ImageClass, corners: Sequence[float]) -> Box:
    x1, y1, x2, y2 = corners
    return Box(image=image, image_class=image_class, x1=x1, y1=y1, x2=x2, y2=y2)


def _check(boxes: Sequence[LabelledBox]) -> None:
    if len(boxes) > MAX_BOXES:
        raise UserError(f"An image may have at most {MAX_BOXES:,} boxes.")
    for number, box in enumerate(boxes, 1):
        if not as_area(box.corners):
            raise UserError(f"Box {number} must be a rectangle inside the picture.")
        if not box.label.strip():
            raise UserError(f"Box {number} needs a class.")
