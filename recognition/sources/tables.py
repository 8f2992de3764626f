"""CSV and xlsx files, as spreadsheets save them, read into named columns of text."""

import csv
import datetime
import io
import json
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from recognition.sources.encodings import TABLE_ENCODINGS, ask_encoding, decode_as
from recognition.sources.files import MAX_FILES, MAX_LABELS_BYTES, SourceFile, has_image_suffix
from recognition.system.outages import raise_if_outage
from recognition.text import clean_text

# Headings, without case, spaces or punctuation; of several, the earlier wins.
HEADINGS = {
    "file": "file filename filepath path image imagename imagefile imagepath img photo picture",
    "class": "class label classname labelname",
    "key": "sku articlenumber itemnumber productcode productid partnumber ean upc gtin isbn barcode",
    "kind": "category species breed type",
    "group": "group groupid",
    "split": "split set subset",
    "x1": "x1 xmin left",
    "y1": "y1 ymin top",
    "x2": "x2 xmax right",
    "y2": "y2 ymax bottom",
    "x": "x",
    "y": "y",
    "width": "width w",
    "height": "height h",
}
KNOWN_HEADINGS = frozenset(" ".join(HEADINGS.values()).split())
HEADER_WITHIN = 30
MAX_ROWS, MAX_COLUMNS = 2 * MAX_FILES, 500
# A table is held in memory whole, where a cell takes up to 60 bytes besides its text.
MAX_CELLS, MAX_TABLE_BYTES, MAX_LINE = 10_000_000, 256 * 1024**2, 1024**2

Line = tuple[int, list[str]]


class UnreadableLabels(ValueError):
    """Its text is for users."""


@dataclass(frozen=True, slots=True)
class Row:
    """All rows of a table share its `positions`, which say where each column's cell is."""

    line: int
    cells: list[str]
    positions: dict[str, int]

    def __getitem__(self, column: str | None) -> str:
        position = self.positions.get(column or "", len(self.cells))
        return self.cells[position] if position < len(self.cells) else ""


@dataclass(frozen=True)
class LabelTable:
    file: SourceFile
    columns: list[str]
    rows: list[Row]

    def column(self, *roles: str) -> str | None:
        """The column whose heading gives it one of these roles."""
        plain = {_plain(column): column for column in reversed(self.columns)}
        return next((plain[name] for role in roles for name in HEADINGS[role].split() if name in plain), None)

    def named(self, heading: str) -> str | None:
        return next((column for column in self.columns if column.casefold() == heading.casefold()), None)

    def place(self, row: Row) -> str:
        return f"{self.file.path}, line {row.line}"


def read_table(file: SourceFile, encoding: str = "") -> LabelTable:
    if file.size > MAX_TABLE_BYTES:
        raise UnreadableLabels(f"A table may have at most {MAX_TABLE_BYTES // 1024**2} MB. Split it.")
    lines = _xlsx_lines(file) if file.suffix == ".xlsx" else _csv_lines(read_text(file, encoding))
    if not lines:
        raise UnreadableLabels("The table is empty.")
    start = _header_position(lines)
    header = lines[start][1]
    if any(map(has_image_suffix, header)):
        header = _assumed_header(header)
    else:
        start += 1
    columns = _distinct(header)
    positions = {column: position for position, column in enumerate(columns)}
    rows = [Row(number, cells, positions) for number, cells in lines[start:] if cells != header]
    return LabelTable(file, columns, rows)


def read_text(file: SourceFile, encoding: str = "") -> str:
    data = file.read()
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeError:
        if encoding:
            return decode_as(data, encoding, file.name)
        text = f"{file.name} was not saved as UTF-8, and does not say how it was. Which of these reads right?"
        raise ask_encoding("table_encoding", text, data.splitlines(), TABLE_ENCODINGS) from None


def _plain(heading: str) -> str:
    return re.sub(r"\(.*\)|[\W_]", "", heading.casefold())


def _filled(rows: Iterator[Line]) -> list[Line]:
    lines, held = [], 0
    for count, (number, cells) in enumerate(rows):
        if count > MAX_ROWS or any(cells[MAX_COLUMNS:]):
            raise UnreadableLabels(f"A table may have at most {MAX_ROWS:,} rows and {MAX_COLUMNS} columns.")
        if any(cleaned := [clean_text(cell) for cell in cells[:MAX_COLUMNS]]):
            lines.append((number, cleaned))
            if (held := held + len(cleaned)) > MAX_CELLS:
                raise UnreadableLabels(f"A table may have at most {MAX_CELLS:,} cells. Split it.")
    return lines


def _csv_lines(text: str) -> list[Line]:
    def reader(part: str, delimiter: str) -> Any:
        return csv.reader(_text_lines(part), delimiter=delimiter, skipinitialspace=True)

    def fit(delimiter: str) -> tuple[int, int]:
        rows = list(islice(reader(text[:65536], delimiter), HEADER_WITHIN))
        return max(map(_known_headings, rows), default=0), sum(len(row) > 1 for row in rows)

    try:
        rows = reader(text, max("\t;,|", key=fit))
        lines = _filled((rows.line_num, cells) for cells in rows)
    except csv.Error as error:
        raise UnreadableLabels(f"The table cannot be read ({error}). Look for an unclosed quote.") from error
    if text.count('"') % 2 and lines and "\n" in lines[-1][1][-1]:
        raise UnreadableLabels("A quote is opened and never closed, so the rest of the table cannot be read.")
    return lines


def _text_lines(text: str) -> Iterator[str]:
    # A StringIO would take four bytes for each character.
    for line in io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8"):
        if len(line) > MAX_LINE:
            raise UnreadableLabels(f"A table's line may have at most {MAX_LINE:,} characters.")
        yield line


def _xlsx_lines(file: SourceFile) -> list[Line]:
    """Of the visible sheets, the first that has a known heading, or else the longest."""
    import openpyxl  # slow to load, and seldom needed

    with file.open() as stream:
        try:
            if sum(member.file_size for member in zipfile.ZipFile(stream).infolist()) > MAX_LABELS_BYTES:
                raise UnreadableLabels("The workbook unpacks to more than the limit of 1 GB.")
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
            sheets = [_sheet_lines(sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"]
        except UnreadableLabels:
            raise
        except Exception as error:  # openpyxl passes on whatever its parsers raise
            raise_if_outage(error)
            raise UnreadableLabels("The workbook is damaged, or has a password.") from error
    headed = (lines for lines in sheets if lines and _known_headings(lines[_header_position(lines)][1]))
    return next(headed, None) or max(sheets, key=len, default=[])


def _sheet_lines(sheet: Any) -> list[Line]:
    sheet.reset_dimensions()  # some programs state them wrongly
    return _filled(enumerate(([_shown(cell) for cell in row] for row in sheet.iter_rows()), start=1))


def _shown(cell: Any) -> str:
    """A cell as the spreadsheet shows it, with the leading zeros and decimals that its format adds."""
    value = cell.value
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else str(value)
    if re.fullmatch("0+", cell.number_format) and value == int(value):
        return str(int(value)).zfill(len(cell.number_format))
    if "%" in cell.number_format:
        return f"{100 * value:.15g}%"
    if (decimals := re.search(r"0\.(0+)", cell.number_format)) and round(value, len(decimals[1])) == value:
        return f"{value:.{len(decimals[1])}f}"
    return str(value) if isinstance(value, int) else f"{value:.15g}"


def _known_headings(cells: list[str]) -> int:
    return sum(_plain(cell) in KNOWN_HEADINGS for cell in cells)


def _header_position(lines: list[Line]) -> int:
    """Passes over titles and notes above the header, which fill fewer cells than the table does."""
    top = [cells for _, cells in lines[:HEADER_WITHIN]]
    widths = [sum(map(bool, cells)) for cells in top]
    usual = sorted(widths)[len(widths) // 2]
    for position, cells in enumerate(top):
        if widths[position] >= min(2, usual) and _known_headings(cells):
            return position
        if widths[position] >= min(2, usual) and any(map(has_image_suffix, cells)):
            break
    return next(position for position, width in enumerate(widths) if width >= usual)


def _assumed_header(first_row: list[str]) -> list[str]:
    known = ["file", "class", "x1", "y1", "x2", "y2"]
    fits = len(first_row) in (2, 6) and has_image_suffix(first_row[0])
    if fits and not any(cell.isalpha() for cell in first_row[2:]):
        return known[: len(first_row)]
    raise UnreadableLabels("The table has no header. Add a first row that names its columns, as file, class.")


def _distinct(header: list[str]) -> list[str]:
    columns: list[str] = []
    for position, heading in enumerate(header, start=1):
        name = " ".join(heading.split()) or f"Column {position}"
        columns.append(f"{name} {position}" if name in columns else name)
    return columns
