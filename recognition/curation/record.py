"""What a change did to the database, in the form in which it is stored until someone undoes it."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal

from django.apps import apps
from django.db.models import QuerySet
from pydantic import BaseModel

IDS_PER_QUERY = 10_000


class Edit(BaseModel):
    """It is undone only in rows that still hold `after`, and the values of `provided` in other fields."""

    table: str
    field: str
    before: Any
    after: Any
    ids: list[int]
    provided: dict[str, Any] = {}


class UndoRecord(BaseModel):
    """A table goes by its model's name. `added` holds ids, and `removed` whole rows.

    `boxes_left` has the class of each box that the change left on the images whose boxes it touched.
    Release 0.1.0 did not write it.
    """

    format: Literal[1] = 1
    edits: list[Edit] = []
    added: dict[str, list[int]] = {}
    removed: dict[str, list[dict[str, Any]]] = {}
    boxes_left: dict[int, int] | None = None

    def current_boxes(self) -> dict[int, int]:
        """The class of each box that those images have now."""
        images = {box["image_id"] for box in self.removed.get("Box", [])}
        for part in in_chunks(rows_of("Box"), self.added.get("Box", [])):
            images.update(part.values_list("image", flat=True))
        boxes = (rows_of("Box").filter(image__in=part) for part in in_chunks(rows_of("Image"), images))
        return {pk: class_id for part in boxes for pk, class_id in part.values_list("pk", "image_class")}


def rows_of(table: str) -> QuerySet:
    return apps.get_model("recognition", table)._base_manager.all()


def in_chunks(rows: QuerySet, ids: Iterable[int]) -> Iterator[QuerySet]:
    """The rows with these ids, in parts, since a database takes only so many parameters."""
    ordered = sorted(set(ids))
    for start in range(0, len(ordered), IDS_PER_QUERY):
        yield rows.filter(pk__in=ordered[start : start + IDS_PER_QUERY])


def existing_ids(rows: QuerySet, ids: Iterable[int]) -> list[int]:
    return [pk for part in in_chunks(rows, ids) for pk in part.values_list("pk", flat=True)]
