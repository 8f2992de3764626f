"""Writes tables for people to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable

FORMULA_STARTS = tuple("=+-@＝＋－＠")


def as_csv(rows: Iterable[Iterable[object]]) -> bytes:
    """Text never becomes a formula. It is all quoted, since some spreadsheets split at semicolons too."""
    table = io.StringIO()
    csv.writer(table, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_inert, row) for row in rows)
    return table.getvalue().encode("utf-8-sig")


def _inert(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(FORMULA_STARTS) else cell
