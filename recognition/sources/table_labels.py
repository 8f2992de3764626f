"""A table whose rows name image files, and give their classes, groups, boxes and anything else."""

import re
import unicodedata

from recognition.sources.layout import TEST, is_split_name
from recognition.sources.lookup import ImageLookup, NotFound
from recognition.sources.options import NO_COLUMN, Choice, ImportOptions, ImportQuestion
from recognition.sources.plan import SHARES, Entry, Plan, PlannedBox
from recognition.sources.tables import LabelTable, Row, UnreadableLabels
from recognition.text import counted

CORNERS, EXTENT = ("x1", "y1", "x2", "y2"), ("x", "y", "width", "height")
THOUSANDS = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")


class RowReader:
    """Gives an entry what its row says. Columns with no part to play are kept, to be shown with results."""

    def __init__(self, table: LabelTable, key: str, label: str | None) -> None:
        self.label, self.group, self.split = label, table.column("group"), table.column("split")
        if not all(is_split_name(row[self.split]) for row in table.rows if row[self.split]):
            self.split = None
        self.box_roles = next((roles for roles in (CORNERS, EXTENT) if all(map(table.column, roles))), ())
        self.box = [table.column(role) for role in self.box_roles]
        self.doubt_points = _points_may_be_thousands(
            [row[each] for row in table.rows for each in self.box if row[each]]
        )
        self.label_is_code = bool(label) and label == table.column("key")
        used = {key, label, self.group, self.split, *self.box}
        self.others = [] if self.box else [column for column in table.columns if column not in used]

    def apply(self, row: Row, entry: Entry, code: str = "") -> None:
        """`code` is the product's that the row was joined by, where it names no file."""
        if any(row[column] for column in self.box):
            entry.boxes.append(self._box(row, entry))
        else:
            entry.state(row[self.label])
        entry.group = row[self.group] or entry.group
        if row[self.split]:
            entry.test = bool(TEST.fullmatch(row[self.split]))
        cells = {column: row[column] for column in self.others}
        entry.extra |= {column: text or entry.extra.get(column, "") for column, text in cells.items()}
        entry.is_named_in_table |= not code
        if cells and (product := row[self.label] if self.label_is_code else code):
            entry.products[product] = cells

    def _box(self, row: Row, entry: Entry) -> PlannedBox:
        x1, y1, x2, y2 = (_number(row[column], column, self.doubt_points) for column in self.box)
        in_shares = max(x1, y1, x2, y2) <= 1
        if self.box_roles == EXTENT:
            x2, y2 = x1 + x2, y1 + y2
        return PlannedBox(row[self.label], (x1, y1, x2, y2), SHARES if in_shares else None)


def read_file_rows(
    plan: Plan, table: LabelTable, key: str, lookup: ImageLookup, options: ImportOptions
) -> None:
    reader = RowReader(table, key, _label_column(plan, table, key, options))
    if not reader.box and any(map(table.column, CORNERS)) and "box" in table.file.stem.lower():
        raise UnreadableLabels("Boxes need the columns file, class, x1, y1, x2 and y2.")
    matched = 0
    for row in table.rows:
        try:
            reader.apply(row, lookup.find(row[key], table.file, row[reader.label]))
            matched += 1
        except NotFound as error:
            plan.skip(table.place(row), str(error) if row[key] else f"The “{key}” cell is empty.")
        except UnreadableLabels as error:
            plan.fail(table.place(row), str(error))
    gives = "boxes" if reader.box else f"classes (column “{reader.label}”)" if reader.label else "details"
    plan.use(table.file, f"Read for {gives}.")
    plan.notes.append(
        f"Read {gives} from {table.file.name}: {matched:,} of {counted(len(table.rows), 'row')} used."
    )


def _label_column(plan: Plan, table: LabelTable, key: str, options: ImportOptions) -> str | None:
    if options.label_column:
        return table.named(options.label_column) or table.column("class")
    if known := table.column("class", "key", "kind"):
        return known
    roles = {key, *(table.column(role) for role in ("group", "split", *CORNERS, *EXTENT))}
    others = [column for column in table.columns if column not in roles]
    if not others or options.layout != "auto" or any(entry.label for entry in plan.entries):
        return None
    if len(others) == 1:
        return others[0]
    choices = [Choice(value=name, label=name, example=examples(table, name)) for name in others]
    choices.insert(0, Choice(value=NO_COLUMN, label="None: only show these columns with results"))
    text = f"Which column of {table.file.name} holds the classes?"
    plan.doubts.append(ImportQuestion(option="label_column", text=text, choices=choices))
    return None


def examples(table: LabelTable, column: str) -> str:
    return ", ".join(row[column][:30] for row in table.rows[:3])


def _points_may_be_thousands(cells: list[str]) -> bool:
    """As with 1.200 among whole numbers or decimal commas; not beside 10.5, nor if all have points."""
    pointed = [cell for cell in cells if "." in cell]
    return len(pointed) < len(cells) and all(map(THOUSANDS.fullmatch, pointed))


def _number(text: str, column: str | None, doubt_points: bool) -> float:
    if THOUSANDS.fullmatch(text) and (doubt_points or "," in text):
        raise UnreadableLabels(
            f"“{text}” under {column} could be thousands or a fraction. Give whole pixels."
        )
    digits = (
        re.sub(r"[\s'’]|px$", "", unicodedata.normalize("NFKC", text)).replace(",", ".").replace("−", "-")
    )
    if not re.fullmatch(r"[+-]?(\d{1,20}(\.\d*)?|\.\d+)([eE][+-]?\d{1,2})?", digits):
        raise UnreadableLabels(f"“{text}” under {column} is not a number." if text else f"{column} is empty.")
    return float(digits)
