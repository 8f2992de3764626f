"""CSV that a spreadsheet opens safely."""

import csv
import io
from collections.abc import Iterable

FORMULA_STARTS = tuple("=+-@\t\r\n＝＋－＠")


def as_csv(rows: Iterable[Iterable[object]]) -> bytes:
    """Text that could run as a formula gets a leading apostrophe. The byte order mark tells Excel it is UTF-8."""
    text = io.StringIO()
    csv.writer(text).writerows([_as_text(cell) for cell in row] for row in rows)
    return text.getvalue().encode("utf-8-sig")


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip(" ").startswith(FORMULA_STARTS) else cell
