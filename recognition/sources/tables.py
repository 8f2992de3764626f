"""CSV and xlsx files, as spreadsheets save them, read into named columns of text."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from recognition.errors import UserError
from recognition.sources import workbooks
from recognition.sources.encodings import TABLE_ENCODINGS, ask_encoding, decode_as
from recognition.sources.files import MAX_FILES, MAX_LABELS_BYTES, SourceFile, has_image_suffix
from recognition.sources.plan import Plan
from recognition.system.outages import raise_if_outage
from recognition.text import clean_text

# Headings, without case, spaces or punctuation; of several, the earlier wins.
HEADINGS = {
    "file": "file filename filepath path image imagename imagefile imagepath img photo picture images"
    " imagesrc imageurl imagelink productimageurl",
    "class": "class label classname labelname labels choice",
    "key": "sku variantsku articlenumber itemnumber productcode productid partnumber ean upc gtin isbn"
    " barcode",
    "kind": "category species breed type",
    "id": "imageid imgid photoid pictureid fileid idcode id",
    "title": "name title productname",
    "price": "price regularprice variantprice",
    "via_shape": "regionshapeattributes",
    "via_region": "regionattributes",
    "via_file": "fileattributes",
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
# A title above a table may well say "Name" or "Price".
KNOWN_HEADINGS = frozenset(" ".join(HEADINGS[role] for role in HEADINGS.keys() - {"title", "price"}).split())
BOX_HEADINGS = frozenset(
    " ".join(HEADINGS[role] for role in ["x1", "y1", "x2", "y2", "x", "y", "width", "height"]).split()
)
IMAGE_HEADING = re.compile(
    r"(variant|additional|main|front|back)?(image|img|photo|picture)s?\d*(src|url|link|file)?\d*"
    r"|productimageurl"
)
ERRORS = frozenset({"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NULL!", "#NUM!", "#SPILL!", "#CALC!"})
NUMERIC = re.compile(r"[\d.,]+")
HEADER_WITHIN = 30
MAX_ROWS, MAX_COLUMNS = 2 * MAX_FILES, 500
# A table is held in memory whole, where a cell takes up to 60 bytes besides its text.
MAX_CELLS, MAX_TABLE_BYTES, MAX_LINE = 10_000_000, 256 * 1024**2, 1024**2

Line = tuple[int, list[str]]


class UnreadableLabels(UserError):
    """Its text is for users."""


@dataclass(frozen=True, slots=True)
class Row:
    """All rows of a table share its `positions`, which say where each column's cell is."""

    line: int
    cells: list[str]
    positions: dict[str, int]
    sheet: str = ""

    @property
    def place(self) -> str:
        return f"sheet “{self.sheet}”, line {self.line}" if self.sheet else f"line {self.line}"

    def __getitem__(self, column: str | None) -> str:
        position = self.positions.get(column or "", len(self.cells))
        return self.cells[position] if position < len(self.cells) else ""


@dataclass(frozen=True)
class LabelTable:
    """`product_column` is for a shop's list in which the codes are those of a product's variants."""

    file: SourceFile
    columns: list[str]
    rows: list[Row]
    sheet: str = ""
    product_column: str | None = None

    def column(self, *roles: str) -> str | None:
        return with_role(self.columns, *roles)

    def named(self, heading: str) -> str | None:
        return next((column for column in self.columns if column.casefold() == heading.casefold()), None)

    def image_columns(self) -> list[str]:
        return [column for column in self.columns if IMAGE_HEADING.fullmatch(_plain(column))]

    @property
    def path(self) -> str:
        return f"{self.file.path}, sheet “{self.sheet}”" if self.sheet else self.file.path

    def place(self, row: Row) -> str:
        return f"{self.file.path}, {row.place}"


def with_role(headings: Iterable[str], *roles: str) -> str | None:
    """The heading that gives its column one of these roles."""
    plain = {_plain(heading): heading for heading in reversed(list(headings))}
    return next((plain[name] for role in roles for name in HEADINGS[role].split() if name in plain), None)


def read_tables(plan: Plan, file: SourceFile, encoding: str = "") -> list[LabelTable]:
    """Sheets with the same columns are one table. What cannot be used is told to the plan."""
    if file.size > MAX_TABLE_BYTES:
        raise UnreadableLabels(f"A table may have at most {MAX_TABLE_BYTES // 1024**2} MB. Split it.")
    sheets = _sheets(plan, file) if file.suffix == ".xlsx" else {"": _csv_lines(read_text(file, encoding))}
    if not (sheets := {title: lines for title, lines in sheets.items() if lines}):
        raise UnreadableLabels("The table is empty.")
    tables: dict[frozenset[str], LabelTable] = {}
    for title, lines in sheets.items():
        try:
            table = _table(file, lines, title if len(sheets) > 1 else "")
        except UnreadableLabels as error:
            if len(sheets) == 1:
                raise
            plan.leave_out(f"{file.path}, sheet “{title}”", str(error), "sheet")
            continue
        _clear_errors(plan, table)
        if (first := tables.setdefault(frozenset(table.columns), table)) is not table:
            first.rows.extend(table.rows)
    return list(tables.values())


def _table(file: SourceFile, lines: list[Line], sheet: str) -> LabelTable:
    start = _header_position(lines)
    header = lines[start][1]
    if any(map(has_image_suffix, header)) or header[0].startswith("/m/"):
        header = _assumed_header(header)
    else:
        start += 1
    width = max((len(cells) for _, cells in lines[start:] if cells[-1]), default=0)
    columns = _distinct(header + [""] * (width - len(header)))
    positions = {column: position for position, column in enumerate(columns)}
    rows = [Row(number, cells, positions, sheet) for number, cells in lines[start:] if cells != header]
    return LabelTable(file, columns, rows, sheet)


def _clear_errors(plan: Plan, table: LabelTable) -> None:
    for row in (row for row in table.rows if not ERRORS.isdisjoint(row.cells)):
        for position, (column, cell) in enumerate(zip(table.columns, row.cells, strict=False)):
            if cell in ERRORS:
                plan.leave_out(
                    table.place(row), f"“{column}” holds the error {cell}, and is read as empty.", "cell"
                )
                row.cells[position] = ""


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


def _filled(rows: Iterator[Line], held: int = 0) -> list[Line]:
    lines = []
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


def _sheets(plan: Plan, file: SourceFile) -> dict[str, list[Line]]:
    sheets: dict[str, list[Line]] = {}
    held = 0
    with file.open() as stream:
        try:
            if workbooks.unpacked_size(stream) > MAX_LABELS_BYTES:
                raise UnreadableLabels("The workbook unpacks to more than the limit of 1 GB.")
            for sheet in workbooks.sheets(stream):
                title = clean_text(sheet.title)
                if sheet.is_visible:
                    sheets[title] = _filled(_sheet_lines(sheet), held)
                    held += sum(len(cells) for _, cells in sheets[title])
                else:
                    plan.leave_out(f"{file.path}, sheet “{title}”", "The sheet is hidden.", "sheet")
        except UnreadableLabels:
            raise
        except Exception as error:  # openpyxl passes on whatever its parsers raise
            raise_if_outage(error)
            raise UnreadableLabels("The workbook is damaged, or has a password.") from error
    return sheets


def _sheet_lines(sheet: workbooks.Sheet) -> Iterator[Line]:
    corners: set[int] = set()  # a box keeps the decimals that its format hides
    for number, row in enumerate(sheet.rows, start=1):
        cells = workbooks.shown_row(row, corners)
        if number <= HEADER_WITHIN and not corners:
            found = {column for column, cell in enumerate(cells) if _plain(cell) in BOX_HEADINGS}
            corners = found if len(found) >= 4 else corners
        yield number, cells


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
    if first_row[0].startswith("/m/") and len(first_row) == 2:
        return ["LabelName", "DisplayName"]  # the names of Open Images' classes
    known = ["file", "class", "x1", "y1", "x2", "y2"]
    if (
        len(first_row) == 6
        and not NUMERIC.fullmatch(first_row[5])
        and all(map(NUMERIC.fullmatch, first_row[1:5]))
    ):
        return ["file", "x1", "y1", "x2", "y2", "class"]  # as RetinaNet has it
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
