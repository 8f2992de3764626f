"""What a change did to the database, in the form in which it is stored until someone undoes it."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal

from django.apps import apps
from django.db.models import QuerySet
from pydantic import BaseModel

IDS_A_QUERY = 10_000


class Edit(BaseModel):
    table: str
    field: str
    before: Any
    after: Any
    ids: list[int]


class Record(BaseModel):
    """A table goes by its model's name. `added` holds ids, and `removed` whole rows."""

    format: Literal[1] = 1
    edits: list[Edit] = []
    added: dict[str, list[int]] = {}
    removed: dict[str, list[dict[str, Any]]] = {}


def rows_of(table: str) -> QuerySet:
    return apps.get_model("recognition", table)._base_manager.all()


def batches(rows: QuerySet, ids: Iterable[int]) -> Iterator[QuerySet]:
    """The rows with these ids, in parts, since a database takes only so many parameters."""
    ordered = sorted(set(ids))
    for start in range(0, len(ordered), IDS_A_QUERY):
        yield rows.filter(pk__in=ordered[start : start + IDS_A_QUERY])


def ids_among(rows: QuerySet, ids: Iterable[int]) -> list[int]:
    return [pk for part in batches(rows, ids) for pk in part.values_list("pk", flat=True)]
