"""An xlsx file's sheets, with each cell as the spreadsheet shows it."""

import datetime
import re
import zipfile
from collections.abc import Container, Iterator
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache
from typing import Any, BinaryIO, NamedTuple

MERGED = re.compile(rb"<(?:\w+:)?mergeCell ref=\"([A-Z]{1,3}\d+:[A-Z]{1,3}\d+)\"")
# In a number format: quoted text, an escaped character, a currency, what shows nothing, or one character.
TOKEN = re.compile(
    r'"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|\[\$(?P<money>[^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|(?P<bare>.)'
)
DIGITS = "0#?"
EXACT = Context(prec=400, rounding=ROUND_HALF_UP)


class Sheet(NamedTuple):
    title: str
    is_visible: bool
    rows: Iterator[list[Any]]


def unpacked_size(stream: BinaryIO) -> int:
    return sum(member.file_size for member in zipfile.ZipFile(stream).infolist())


def sheets(stream: BinaryIO) -> list[Sheet]:
    import openpyxl  # slow to load, and seldom needed

    book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
    return [Sheet(each.title, each.sheet_state == "visible", _rows(each)) for each in book.worksheets]


def _rows(sheet: Any) -> Iterator[list[Any]]:
    """A cell that is merged downwards is repeated in each of its rows."""
    from openpyxl.utils import range_boundaries

    # The reader that holds one row at a time passes over merged cells.
    with sheet._get_source() as source:
        ranges = [range_boundaries(found.decode()) for found in MERGED.findall(source.read())]
    last_rows: dict[int, dict[int, int]] = {}
    for left, top, _, bottom in ranges:
        last_rows.setdefault(top, {})[left - 1] = bottom
    merged: dict[int, tuple[Any, int]] = {}
    sheet.reset_dimensions()  # some programs state them wrongly
    for number, row in enumerate(sheet.iter_rows(), start=1):
        cells = list(row)
        is_filled = any(cell.value is not None for cell in cells)
        for column, (cell, last) in merged.items() if is_filled else ():
            if number <= last:
                cells += [None] * (column + 1 - len(cells))
                cells[column] = cell
        merged |= {at: (cells[at], last) for at, last in last_rows.get(number, {}).items() if at < len(cells)}
        yield cells


def shown_row(cells: list[Any], unrounded: Container[int]) -> list[str]:
    return [
        "" if cell is None else shown(cell.value, "" if column in unrounded else cell.number_format or "")
        for column, cell in enumerate(cells)
    ]


def shown(value: object, number_format: str) -> str:
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else str(value)
    plain = str(value) if isinstance(value, int) else f"{value:.15g}"
    sections = _sections(number_format)
    has_own_sign = value < 0 and len(sections) > 1
    pattern, texts = sections[has_own_sign]
    places = [position for position, char in enumerate(pattern) if char in DIGITS]
    # An exponent or a fraction would lose a barcode's digits.
    if not places or re.search(r"[eE][+-]|/", pattern):
        return plain
    number = abs(Decimal(plain)) * (100 if "%" in pattern else 1)
    first, last = places[0], places[-1] + 1
    before, after = "".join(texts[:first]), "".join(texts[last:])
    if re.fullmatch(r"[0#?,.]+", pattern[first:last]):
        # Without a currency beside it, 1,200 could be read as a fraction.
        digits = _digits(number, pattern[first:last], grouped=bool((before + after).strip()))
    else:
        digits = _masked(number, pattern[first:last], texts[first:last])
    return f"{'-' if value < 0 and not has_own_sign else ''}{before}{digits}{after}".strip()


@lru_cache(maxsize=256)
def _sections(number_format: str) -> list[tuple[str, list[str]]]:
    """For positive numbers, then negative ones: a character for each token, and the text that it shows."""
    sections: list[tuple[str, list[str]]] = [("", [])]
    for token in TOKEN.finditer(number_format):
        if token["bare"] == ";":
            sections.append(("", []))
        else:
            pattern, texts = sections[-1]
            sections[-1] = (
                pattern + (token["bare"] or " "),
                [*texts, token[token.lastgroup] if token.lastgroup else ""],
            )
    return sections


def _digits(number: Decimal, pattern: str, grouped: bool) -> str:
    whole, _, decimals = pattern.partition(".")
    rounded = EXACT.quantize(number, Decimal(10) ** -len(decimals))
    left, _, right = f"{rounded:{',' if grouped and ',' in whole else ''}f}".partition(".")
    right = right.rstrip("0").ljust(decimals.count("0"), "0")
    return left.zfill(whole.count("0")) + (f".{right}" if right else "")


def _masked(number: Decimal, pattern: str, texts: list[str]) -> str:
    """For a code's format, such as 000-0000."""
    digits = list(f"{number:.0f}".zfill(pattern.count("0")))
    backwards = [
        (digits.pop() if digits else "") if char in DIGITS else text
        for char, text in zip(reversed(pattern), reversed(texts), strict=True)
    ]
    return "".join(digits + backwards[::-1])
