"""Joins a shop's product list to photos named after its products: SKU.jpg, SKU_2.jpg."""

import re
from collections import defaultdict
from collections.abc import Sequence

from recognition.sources.layout import side_in
from recognition.sources.lookup import ImageLookup
from recognition.sources.options import NO_COLUMN, Choice, ImportOptions, ImportQuestion, Preview
from recognition.sources.plan import Entry, Plan
from recognition.sources.table_labels import (
    CORNERS,
    RowReader,
    flag_columns,
    names_photos,
    offer_columns,
    references_in,
)
from recognition.sources.tables import LabelTable, Row, UnreadableLabels
from recognition.text import counted

VIEW = re.compile(
    r"(?<=.)([ _-](\d{1,2}|front|back|side|top|main|detail\d?|alt\d?)| ?\(\d+\))$", re.IGNORECASE
)
NUMBERED = re.compile(r"([ _-])\d+$")
NOT_IN_NAMES = re.compile(r'[/\\:*?"<>|]')
ROUNDED = re.compile(r"\d[.,]\d+E\+\d+", re.IGNORECASE)
PREVIEW_ROWS, PREVIEW_COLUMNS = 8, 4

Join = dict[Entry, tuple[str, Row]]
"""For each photo that has one, its product's code and row."""


class _Photos:
    """The codes that each photo may stand for, the likeliest first."""

    def __init__(self, codes: dict[Entry, tuple[str, ...]]) -> None:
        self.codes = {entry: {code: _spelling(code) for code in each} for entry, each in codes.items()}
        self.numbers = _by_number([code for codes in self.codes.values() for code in codes])

    def join(self, table: LabelTable, key: str) -> Join:
        rows = {_spelling(row[key]): row for row in reversed(table.rows)}
        # A spreadsheet drops the zeros from 00123. That is safe to overlook where nothing else is 123.
        repaired = {
            photographed: listed
            for number, spellings in _by_number(list(rows)).items()
            if len(spellings) == len(self.numbers.get(number, ())) == 1
            for listed, photographed in zip(spellings, self.numbers[number], strict=True)
        }
        joined: Join = {}
        for entry, codes in self.codes.items():
            for code, spelling in codes.items():
                if row := rows.get(repaired.get(code, spelling)):
                    joined[entry] = max(_unquoted(row[key]), code, key=len), row
                    break
        return joined


def joins(table: LabelTable, columns: list[str], entries: Sequence[Entry]) -> dict[str, Join]:
    """By each column that matches any photo, the best first."""
    names = _Photos({entry: (entry.file.stem, VIEW.sub("", entry.file.stem)) for entry in entries})
    classes = _Photos({entry: (entry.label,) for entry in entries if entry.label and not entry.stated})
    found = {column: joined for column in columns if (joined := names.join(table, column))}
    # A list may name the classes, whatever their photos are called. A column of categories repeats itself.
    for column in list(found) or [each for each in columns if _is_unique(table, each)]:
        by_name, by_class = found.get(column, {}), classes.join(table, column)
        if by_class and 2 * len(by_class) >= len(by_name):
            found[column] = by_name | {entry: (entry.label, row) for entry, (_, row) in by_class.items()}
    likely = table.column("key", "file")
    return dict(sorted(found.items(), key=lambda item: (-len(item[1]), item[0] != likely)))


def read_products(plan: Plan, table: LabelTable, candidates: dict[str, Join], options: ImportOptions) -> None:
    key, joined = next(iter(candidates.items()))
    label = _label_column(table, key, options)
    by_code = not (label or options.label_column) and options.layout == "auto"
    # In folders by class, a list of codes adds details, unless it plainly is a list of products.
    by_code &= bool(table.column("key")) or not any(entry.label for entry in plan.entries)
    by_class = all(code == entry.label for entry, (code, _) in joined.items())
    reader = RowReader(table, key, None if by_class and label == key else label)
    for entry, (code, row) in joined.items():
        try:
            reader.apply(row, entry, code)
        except UnreadableLabels as error:
            plan.fail_row(table.place(row), str(error))
        if by_code:
            entry.state(code)
    unlisted = [entry for entry in plan.entries if entry not in joined]
    if by_code:
        _name_after_files(unlisted, [row[key] for row in table.rows], plan.entries)
    offer_columns(plan, table, key, key if by_code else label)
    notes = _report_unmatched(plan, table, key, joined, unlisted)
    plan.notes += notes
    plan.use(table.file, f"Joined to the {'classes' if by_class else 'file names'} by “{key}”.")
    if not options.key_column and not by_class:
        plan.doubts.append(_question(table, candidates, notes))


def file_column(table: LabelTable, columns: list[str], lookup: ImageLookup) -> str | None:
    """The column that names most images as files, unless a product's code joins more of them."""
    headed, bare = table.column("file"), _columns_of_bare_names(table, columns)
    counts = {
        column: len(
            {
                name
                for row in table.rows
                if column == headed or column in bare or names_photos(row[column])
                for name in references_in(row[column], lookup)
                if lookup.knows(name)
            }
        )
        for column in columns
    }
    best = max(counts, key=lambda column: (counts[column], column == headed))
    if not counts[best]:
        has_names = any(names_photos(row[best]) for row in table.rows)
        return best if has_names and not joins(table, columns, lookup.entries) else None
    if best in bare and best != headed:
        joined = joins(table, [best], lookup.entries).get(best, {})
        return None if _has_views(joined) else best
    code = table.column("key")
    by_code = joins(table, [code], lookup.entries) if code and code in columns else {}
    return None if any(len(joined) > counts[best] for joined in by_code.values()) else best


def _has_views(joined: Join) -> bool:
    return any(_spelling(entry.file.stem) != _spelling(code) for entry, (code, _) in joined.items())


def _columns_of_bare_names(table: LabelTable, columns: list[str]) -> list[str]:
    """A data set's table names files without their suffix. A product list's codes only look like that."""
    if all(map(table.column, CORNERS)) or flag_columns(table, table.columns[0]):
        return [table.column("id") or table.columns[0]]
    if table.column("key", "title", "price"):
        return []
    return (
        columns[:1]
        if side_in(table.file.stem) is not None and not table.column("id")
        else [table.column("id") or ""]
    )


def _label_column(table: LabelTable, key: str, options: ImportOptions) -> str | None:
    if options.label_column == NO_COLUMN:
        return None
    known = table.column("class")
    # In a shop's list, a label is a maker or a badge.
    is_detail = known and "label" in known.casefold() and table.column("title", "price") and key != known
    return table.named(options.label_column) or (None if is_detail else known)


def _name_after_files(unlisted: list[Entry], codes: list[str], entries: list[Entry]) -> None:
    """TS_2 is a view of TS, but TS-02 is a product, as is whatever is numbered like the list's own codes."""
    stems = {entry.file.stem for entry in entries}
    in_codes = {"-"} | {found[1] for code in codes if (found := NUMBERED.search(code))}
    for entry in unlisted:
        stem = entry.file.stem
        product, numbered = VIEW.sub("", stem), NUMBERED.search(stem)
        is_code = numbered and numbered[1] in in_codes and not (product in stems or NUMBERED.search(product))
        entry.label = entry.label or (stem if is_code else product)


def _is_unique(table: LabelTable, column: str) -> bool:
    """But for the odd row that was entered twice."""
    cells = [row[column] for row in table.rows if row[column]]
    return len(set(cells)) >= 0.9 * len(cells)


def _unquoted(code: str) -> str:
    """People write '00123 or ="00123" to make a spreadsheet keep the zeros."""
    return code[2:-1] if code.startswith('="') and code.endswith('"') else code.removeprefix("'")


def _spelling(code: str) -> str:
    """A file's name cannot hold every character that a code can."""
    return NOT_IN_NAMES.sub("-", _unquoted(code)).casefold()


def _by_number(codes: list[str]) -> dict[str, set[str]]:
    spellings = defaultdict(set)
    for code in filter(str.isdecimal, codes):
        spellings[code.lstrip("0")].add(code)
    return spellings


def _report_unmatched(
    plan: Plan, table: LabelTable, key: str, joined: Join, unlisted: list[Entry]
) -> list[str]:
    used = {_spelling(row[key]): row.place for _, row in joined.values()}
    unmatched = [row for row in table.rows if used.get(_spelling(row[key])) != row.place]
    for row in unmatched:
        if first := used.get(_spelling(row[key])):
            reason = f"“{row[key]}” is already on {first}, which was used."
        elif ROUNDED.fullmatch(row[key]):
            reason = f"The spreadsheet rounded this code to {row[key]}. Enter it again, as text."
        else:
            reason = f"No photo is named after “{row[key]}”." if row[key] else f"The “{key}” cell is empty."
        plan.leave_out(table.place(row), reason, "row")
    notes = [f"Joined {counted(len(joined), 'photo')} to {table.file.name} by “{key}”."]
    if unmatched:
        notes.append(
            f"{counted(len(unmatched), 'row')} left unmatched: {_some([row[key] for row in unmatched])}."
        )
    if unlisted:
        notes.append(
            f"{counted(len(unlisted), 'photo')} without a row: {_some([each.name for each in unlisted])}."
        )
    return notes


def _some(names: list[str]) -> str:
    return ", ".join(name or "(empty)" for name in names[:10]) + (", …" if len(names) > 10 else "")


def _question(table: LabelTable, candidates: dict[str, Join], notes: list[str]) -> ImportQuestion:
    key, joined = next(iter(candidates.items()))
    others = [column for column in table.columns if column != key][:PREVIEW_COLUMNS]
    rows = [
        [entry.name, code, *(row[column] for column in others)]
        for entry, (code, row) in list(joined.items())[:PREVIEW_ROWS]
    ]
    choices = [
        Choice(value=column, label=f"Join by “{column}”", example=f"matches {counted(len(found), 'photo')}")
        for column, found in candidates.items()
    ]
    return ImportQuestion(
        option="key_column",
        text=f"The photos seem to be named after the “{key}” column of {table.file.name}. Is this right?",
        choices=[*choices, Choice(value=NO_COLUMN, label="Do not use this table")],
        preview=Preview(columns=["Photo", key, *others], rows=rows, notes=notes),
    )
