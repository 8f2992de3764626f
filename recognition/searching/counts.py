"""What was counted in photos, as a table for a spreadsheet."""

from collections.abc import Iterable

from recognition.models import Query
from recognition.models.results import Count
from recognition.searching.results import update_classes
from recognition.spreadsheets import as_csv


def csv_of(photos: Iterable[tuple[str, list[Count]]]) -> bytes:
    """A row for each class in each photo, which is given by its file's name."""
    rows = ([file, each.name, each.count] for file, counts in photos for each in counts)
    return as_csv([["file", "class", "count"], *rows])


def csv_of_query(query: Query) -> bytes:
    result = query.result
    update_classes(query.collection, [result])
    return csv_of([(query.name, result.counts)])
