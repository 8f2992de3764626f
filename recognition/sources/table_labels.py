"""A table whose rows name image files, and give their classes, groups, boxes and anything else."""

import re
import unicodedata
from collections.abc import Mapping

from recognition.sources.files import has_image_suffix, path_in_address
from recognition.sources.layout import TEST, UNSORTED, is_split_name, side_in
from recognition.sources.lookup import ImageLookup, NotFound
from recognition.sources.options import NO_COLUMN, Choice, ImportOptions, ImportQuestion
from recognition.sources.plan import SHARES, Entry, Plan, PlannedBox
from recognition.sources.tables import LabelTable, Row, UnreadableLabels
from recognition.text import counted

CORNERS, EXTENT = ("x1", "y1", "x2", "y2"), ("x", "y", "width", "height")
FLAGS = {"0": False, "0.0": False, "": False, "1": True, "1.0": True}
THOUSANDS = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")


class RowReader:
    """Gives an entry what its row says. Columns with no part to play are kept, to be shown with results."""

    def __init__(self, table: LabelTable, key: str, label: str | None) -> None:
        self.class_names: Mapping[str, str] = {}
        self.label, self.group, self.split = label, table.column("group"), table.column("split")
        if not all(is_split_name(row[self.split]) for row in table.rows if row[self.split]):
            self.split = None
        self.box_roles = next((roles for roles in (CORNERS, EXTENT) if all(map(table.column, roles))), ())
        self.box = [table.column(role) for role in self.box_roles]
        self.doubt_points = _points_may_be_thousands(
            [row[each] for row in table.rows for each in self.box if row[each]]
        )
        self.label_is_code = bool(label) and label in (table.column("key"), table.product_column)
        used = {key, label, self.group, self.split, *self.box}
        self.others = [] if self.box else [column for column in table.columns if column not in used]

    def apply(self, row: Row, entry: Entry, code: str = "") -> None:
        """`code` is the product's that the row was joined by, where it names no file."""
        if any(row[column] for column in self.box):
            entry.boxes.append(self._box(row, entry))
        else:
            entry.state(self._class(row))
        entry.group = row[self.group] or entry.group
        if row[self.split]:
            entry.test = bool(TEST.fullmatch(row[self.split]))
        cells = {column: row[column] for column in self.others}
        entry.extra |= {column: text or entry.extra.get(column, "") for column, text in cells.items()}
        entry.is_named_in_table |= not code
        if cells and (product := row[self.label] if self.label_is_code else code):
            entry.products[product] = cells

    def _class(self, row: Row) -> str:
        return self.class_names.get(row[self.label], row[self.label])

    def _box(self, row: Row, entry: Entry) -> PlannedBox:
        x1, y1, x2, y2 = (_number(row[column], column, self.doubt_points) for column in self.box)
        in_shares = max(x1, y1, x2, y2) <= 1
        if self.box_roles == EXTENT:
            x2, y2 = x1 + x2, y1 + y2
        return PlannedBox(self._class(row), (x1, y1, x2, y2), SHARES if in_shares else None)


def read_file_rows(
    plan: Plan,
    table: LabelTable,
    key: str,
    lookup: ImageLookup,
    options: ImportOptions,
    names: Mapping[str, str],
) -> None:
    # Where folders give the classes, flags are details.
    is_open = not options.label_column and not any(entry.label for entry in plan.entries)
    flags = flag_columns(table, key) if is_open else []
    reader = RowReader(table, key, None if flags else _label_column(plan, table, key, options))
    if not reader.box and any(map(table.column, CORNERS)) and "box" in table.file.stem.lower():
        raise UnreadableLabels("Boxes need the columns file, class, x1, y1, x2 and y2.")
    # A shop's list has a column for each photo of a product.
    photos = [each for each in table.image_columns() if each != key and key in table.image_columns()]
    photos = [each for each in photos if any(names_photos(row[each]) for row in table.rows)]
    reader.class_names, reader.others = (
        names,
        [each for each in reader.others if each not in (*flags, *photos)],
    )
    # A list that has each name once, and says nothing of sides, is not of the test set's namesakes too.
    is_of_one_side = side_in(table.file.stem) is None and len({row[key] for row in table.rows}) == len(
        table.rows
    )
    unused = plan.unused["row"]
    for row in table.rows:
        if reason := _denial(row):
            plan.leave_out(table.place(row), reason, "row")
            continue
        references = [each for column in (key, *photos) for each in references_in(row[column], lookup)]
        split = row[reader.split] or ("train" if is_of_one_side else "")
        missing = []
        try:
            for reference in dict.fromkeys(references):
                try:
                    entry = lookup.find(reference, table.file, row[reader.label], split)
                except NotFound as error:
                    missing.append(str(error))
                    continue
                reader.apply(row, entry)
                for column in flags:
                    entry.state(column if FLAGS[row[column]] and not UNSORTED.fullmatch(column) else "")
        except UnreadableLabels as error:
            plan.fail_row(table.place(row), str(error))
        if missing or not references:
            is_unused = len(missing) == len(set(references))
            plan.leave_out(
                table.place(row), " ".join(missing) or f"The “{key}” cell is empty.", "row", is_unused
            )
    classes = (
        "classes (a column for each)" if flags else reader.label and f"classes (column “{reader.label}”)"
    )
    gives = "boxes" if reader.box else classes or "details"
    matched = len(table.rows) - (plan.unused["row"] - unused)
    plan.use(table.file, f"Read for {gives}.")
    plan.notes.append(
        f"Read {gives} from {table.file.name}: {matched:,} of {counted(len(table.rows), 'row')} used."
    )
    offer_columns(plan, table, key, reader.label or ("" if flags else None))


def offer_columns(plan: Plan, table: LabelTable, key: str | None, label: str | None) -> None:
    columns = [Choice(value=name, label=name, example=examples(table, name)) for name in table.columns]
    plan.offer(
        "key_column", key or NO_COLUMN, [*columns, Choice(value=NO_COLUMN, label="Do not use the table")]
    )
    taken = NO_COLUMN if label is None else label
    plan.offer("label_column", taken, [*columns, Choice(value=NO_COLUMN, label="No column")])
    # Of several tables, the preview speaks of one that gives whole images their classes.
    if key and label and not any(map(table.column, ("x1", "x"))):
        plan.taken |= {"key_column": key, "label_column": label}


def names_photos(cell: str) -> bool:
    return "." in cell and (has_image_suffix(cell) or has_image_suffix(path_in_address(cell)))


def references_in(cell: str, lookup: ImageLookup) -> list[str]:
    """One cell may list several photos, though a photo's name may have a comma too."""
    pieces = re.split(r"\s*[,;|\n]\s*", cell)
    is_list = len(pieces) > 1 and all(map(names_photos, pieces))
    return pieces if is_list and ("/" in cell or not lookup.knows(cell)) else [cell] if cell else []


def flag_columns(table: LabelTable, key: str) -> list[str]:
    """A column for each class, with a 1 for its images. A few other columns may stand beside them."""
    others = [column for column in table.columns if column not in (key, table.column("split"))]
    flags = [column for column in others if all(row[column] in FLAGS for row in table.rows)]
    are_classes = len(flags) >= (1 if table.file.name == "_classes.csv" else 2) and 2 * len(flags) > len(
        others
    )
    is_set = any(FLAGS[row[column]] for row in table.rows for column in flags)
    return flags if are_classes and is_set and not table.column("class", "key", "kind") else []


def _denial(row: Row) -> str:
    """Open Images also lists what people found not to be in a picture."""
    if "LabelName" not in row.positions:
        return ""
    if row["Confidence"] == "0":
        return "It says that the image does not show this class."
    return "A crowd is not one thing." if row["IsGroupOf"] == "1" else ""


def _label_column(plan: Plan, table: LabelTable, key: str, options: ImportOptions) -> str | None:
    if options.label_column == NO_COLUMN:
        return None
    if options.label_column:
        return table.named(options.label_column) or table.column("class")
    if known := table.product_column or table.column("class", "key", "kind"):
        return known
    if side_in(table.file.stem):  # a competition's test.csv lacks the column that its train.csv has
        return table.named(plan.taken.get("label_column", ""))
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
