"""Hands each labels file to the reader for its kind, and settles each image's class."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from recognition.pictures.decoding import UnreadableImage
from recognition.sources import product_list, shops, table_labels
from recognition.sources.annotations import masks, reading, yolo
from recognition.sources.files import TABLE_SUFFIXES, SourceFile
from recognition.sources.layout import is_split_name, side_in
from recognition.sources.lookup import ImageLookup, NotFound
from recognition.sources.options import NO_COLUMN, Ambiguous, ImportOptions, ImportRefused
from recognition.sources.plan import Entry, Plan
from recognition.sources.tables import LabelTable, UnreadableLabels, read_tables, read_text
from recognition.system.outages import raise_if_outage
from recognition.text import counted

NO_LABELS = "Neither an image nor labels in a known format."
SUBMISSION = re.compile(r"(sample|example)[ _-]?submission|^submission", re.IGNORECASE)


class LabelReader:
    """Reads first the files that say what others mean, such as the names of class numbers."""

    def __init__(self, plan: Plan, options: ImportOptions) -> None:
        self._plan, self._options = plan, options
        self._lookup = ImageLookup(plan.entries)
        self._legends: yolo.Legends = {}
        self._colours: masks.Colours = {}
        self._class_names: dict[str, str] = {}
        self._headings = {"", NO_COLUMN}

    def read(self, files: Sequence[SourceFile], painted: dict[Entry, Entry]) -> None:
        for file in sorted(files, key=_turn):
            with _recording_errors(self._plan, file):
                self._read(file)
        for mask, photo in painted.items():
            with _recording_errors(self._plan, mask.file):
                self._read_mask(mask.file, photo)
        self._split_by_lists({file.stem.casefold() for file in files})
        for chosen in (self._options.key_column, self._options.label_column):
            if chosen.casefold() not in self._headings:
                raise ImportRefused(f"No table has a column “{chosen}”.")

    def _read(self, file: SourceFile) -> None:
        plan, encoding = self._plan, self._options.table_encoding
        if SUBMISSION.search(file.stem):
            plan.skip(file.path, "A competition's sample submission. Its classes are made up.")
        elif file.name in masks.LEGENDS and (colours := masks.read_colours(file, read_text(file, encoding))):
            self._colours |= colours
            plan.use(file, "The colours of the classes in masks.")
        elif file.suffix in TABLE_SUFFIXES:
            for table in read_tables(plan, file, encoding):
                self._read_table(table)
        elif not yolo.is_names_file(file):
            self._read_text(file)
        elif (legend := yolo.read_legend(file, encoding)).names:
            self._legends[file.folders] = legend
            plan.use(file, "Class names for YOLO annotations.")
        else:
            plan.skip(file.path, NO_LABELS)

    def _read_text(self, file: SourceFile) -> None:
        try:
            text = read_text(file, self._options.table_encoding)
        except Ambiguous:
            if not reading.format_of(file, file.read().decode("latin-1"), self._legends):
                raise NotFound(NO_LABELS) from None  # a stray note is not worth a question
            raise
        is_list = file.suffix == ".txt" and is_split_name(file.stem) and not self._lookup.beside(file)
        if (kind := reading.format_of(file, text, self._legends)) and not (is_list and kind.beside):
            reading.read_annotations(self._plan, file, kind, text, self._lookup)
        elif is_list:
            self._read_list(file, text)
        else:
            self._plan.skip(file.path, NO_LABELS)

    def _read_list(self, file: SourceFile, text: str) -> None:
        """Such as val.txt, which names the images of one side."""
        for number, line in enumerate(text.splitlines(), start=1):
            try:
                if line.strip():
                    self._lookup.find(line, file)
            except NotFound as error:
                self._plan.leave_out(f"{file.path}, line {number}", str(error), "row")
        self._plan.use(file, "Lists the images for training or for testing.")

    def _split_by_lists(self, stems: set[str]) -> None:
        trained, tested = self._lookup.listed[False], self._lookup.listed[True]
        is_split = any(entry.test for entry in self._plan.entries)
        if (trained or "trainval" in stems) and (held_out := tested - trained) and not is_split:
            for entry in held_out:
                entry.test = True
            self._plan.notes.append(
                f"Took the {counted(len(held_out), 'image')} listed for testing as the test set."
            )

    def _read_mask(self, file: SourceFile, photo: Entry) -> None:
        if photo.boxes or not self._colours or any("object" in name.lower() for name in file.folders[-1:]):
            self._plan.skip(file.path, f"A mask of {photo.name}, not a photo.")
            return
        reading.apply(self._plan, file, masks.read_mask(file, self._colours), photo)
        self._plan.use_annotations(file, "masks")

    def _read_table(self, table: LabelTable) -> None:
        plan, options, lookup = self._plan, self._options, self._lookup
        if kind := reading.table_format(table):
            reading.read_annotations(plan, table.file, kind, table, lookup)
            return
        if table.columns == ["LabelName", "DisplayName"]:
            self._class_names |= {row["LabelName"]: row["DisplayName"] for row in table.rows}
            plan.use(table.file, "Class names for Open Images annotations.")
            return
        self._headings.update(column.casefold() for column in table.columns)
        chosen = table.named(options.key_column)
        columns = [chosen] if chosen else table.columns
        whole = shops.with_whole_products(table)
        if options.key_column == NO_COLUMN:
            self._leave_out(table, "Left out, as asked.")
        elif key := product_list.file_column(whole, columns, lookup):
            table_labels.read_file_rows(plan, whole, key, lookup, options, self._class_names)
        elif candidates := product_list.joins(table, columns, plan.entries):
            product_list.read_products(plan, table, candidates, options)
        else:
            reason = f"None of its columns ({', '.join(columns[:8])}) names any of the images."
            self._leave_out(table, reason)
            plan.notes.append(f"{table.path} was not used. {reason}")

    def _leave_out(self, table: LabelTable, reason: str) -> None:
        noun, count = (
            ("sheet", len({row.sheet for row in table.rows}) or 1)
            if table.sheet
            else ("row", len(table.rows))
        )
        self._plan.leave_out(table.path, reason, noun, count)
        table_labels.offer_columns(self._plan, table, None, None)


def _turn(file: SourceFile) -> tuple[bool, bool]:
    return not (yolo.is_names_file(file) or "descriptions" in file.stem), bool(side_in(file.stem))


def resolve_classes(plan: Plan, keep_places: bool) -> None:
    """Gives each entry its one class. An image that was given two becomes two entries, and so a conflict."""
    if not keep_places:
        _drop_contradicted_folders(plan)
    conflicting = []
    for entry in plan.entries:
        entry.label = entry.stated[0] if entry.stated else entry.label or _main_box_class(entry)
        conflicting += [replace(entry, label=label, boxes=[]) for label in entry.stated[1:]]
        entry.boxes = [replace(box, label=box.label or entry.label) for box in dict.fromkeys(entry.boxes)]
        if count := sum(not box.label for box in entry.boxes):
            entry.boxes = [box for box in entry.boxes if box.label]
            reason = f"Left out {counted(count, 'region')} with no class."
            plan.leave_out(f"{entry.file.path}, its boxes", reason, "region", count)
    plan.entries += conflicting


@contextmanager
def _recording_errors(plan: Plan, file: SourceFile) -> Iterator[None]:
    try:
        yield
    except NotFound as error:
        plan.skip(file.path, str(error))
    except (UnreadableLabels, UnreadableImage) as error:
        plan.fail(file.path, str(error))
    except OSError as error:
        raise_if_outage(error)
        plan.fail(file.path, f"Cannot be opened: {error.strerror}.")


def _drop_contradicted_folders(plan: Plan) -> None:
    """A folder is no class if most of its images have labels, and none has the folder's name: batch1/.

    Boxes from a table add to a folder's class, so only those from a labelling tool count against it.
    """
    folders = defaultdict(list)
    for entry in plan.entries:
        folders[entry.label].append(entry)
    dropped = []
    for name, members in folders.items():
        given = [entry.given if plan.annotation_files else set(entry.stated) for entry in members]
        agrees = any(label.casefold() == name.casefold() for labels in given for label in labels)
        if name and not agrees and 2 * sum(map(bool, given)) > len(members):
            dropped.append(f"{name}/")
            for entry in members:
                entry.label = ""
    if dropped:
        plan.notes.append(f"Took classes from the labels, not from folders such as {dropped[0]}.")


def _main_box_class(entry: Entry) -> str:
    areas: dict[str, float] = defaultdict(float)
    for box in entry.boxes:
        areas[box.label] += box.area
    return max(areas, key=areas.__getitem__, default="")
