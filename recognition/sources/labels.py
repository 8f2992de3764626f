"""Hands each labels file to the reader for its kind, and settles each image's class."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from recognition.sources import product_list
from recognition.sources.annotations import coco, voc, yolo
from recognition.sources.files import TABLE_SUFFIXES, SourceFile, has_image_suffix
from recognition.sources.lookup import ImageLookup, NotFound
from recognition.sources.options import NO_COLUMN, Ambiguous, ImportOptions, ImportRefused
from recognition.sources.plan import Entry, Plan
from recognition.sources.table_labels import read_file_rows
from recognition.sources.tables import LabelTable, UnreadableLabels, read_table, read_text
from recognition.system.outages import raise_if_outage

NO_LABELS = "Neither an image nor labels in a known format."


def read_labels(plan: Plan, files: Sequence[SourceFile], options: ImportOptions) -> None:
    lookup = ImageLookup(plan.entries)
    names: yolo.Names = {}
    headings = {"", NO_COLUMN}
    for file in sorted(files, key=lambda file: not yolo.is_names_file(file)):
        with _recording_errors(plan, file):
            if file.suffix in TABLE_SUFFIXES:
                table = read_table(file, options.table_encoding)
                headings.update(column.casefold() for column in table.columns)
                _read_rows(plan, table, lookup, options)
            elif not yolo.is_names_file(file):
                _read_annotations(plan, file, lookup, names, options)
            elif listed := yolo.read_names(file, options.table_encoding):
                names[file.folders] = listed
                plan.use(file, "Class names for YOLO annotations.")
            else:
                plan.skip(file.path, NO_LABELS)
    for chosen in (options.key_column, options.label_column):
        if chosen.casefold() not in headings:
            raise ImportRefused(f"No table has a column “{chosen}”.")


def resolve_classes(plan: Plan, keep_places: bool) -> None:
    """Gives each entry its one class. An image that was given two becomes two entries, and so a conflict."""
    if not keep_places:
        _drop_contradicted_folders(plan)
    conflicting = []
    for entry in plan.entries:
        entry.label = entry.stated[0] if entry.stated else entry.label or _main_box_class(entry)
        conflicting += [replace(entry, label=label, boxes=[]) for label in entry.stated[1:]]
        entry.boxes = [replace(box, label=box.label or entry.label) for box in dict.fromkeys(entry.boxes)]
    plan.entries += conflicting


@contextmanager
def _recording_errors(plan: Plan, file: SourceFile) -> Iterator[None]:
    try:
        yield
    except NotFound as error:
        plan.skip(file.path, str(error))
    except UnreadableLabels as error:
        plan.fail(file.path, str(error))
    except OSError as error:
        raise_if_outage(error)
        plan.fail(file.path, f"Cannot be opened: {error.strerror}.")


def _read_annotations(
    plan: Plan, file: SourceFile, lookup: ImageLookup, names: yolo.Names, options: ImportOptions
) -> None:
    try:
        text = read_text(file, options.table_encoding)
    except Ambiguous:
        if file.suffix == ".txt" or not (
            voc.is_voc(raw := file.read().decode("latin-1")) or coco.is_coco(raw)
        ):
            raise NotFound(NO_LABELS) from None  # a stray note is not worth a question
        raise
    if file.suffix == ".json" and coco.is_coco(text):
        coco.read_coco(plan, file, text, lookup)
    elif file.suffix == ".xml" and voc.is_voc(text):
        voc.read_voc(plan, file, text, lookup)
    elif file.suffix == ".txt" and yolo.is_yolo(text):
        yolo.read_yolo(plan, file, text, lookup, names)
    else:
        plan.skip(file.path, NO_LABELS)


def _read_rows(plan: Plan, table: LabelTable, lookup: ImageLookup, options: ImportOptions) -> None:
    chosen = table.named(options.key_column)
    columns = [chosen] if chosen else table.columns
    if key := _file_column(table, columns, lookup):
        read_file_rows(plan, table, key, lookup, options)
    elif options.key_column == NO_COLUMN:
        plan.skip(table.file.path, "Left out, as asked.")
    elif candidates := product_list.joins(table, columns, plan.entries):
        product_list.read_products(plan, table, candidates, options)
    else:
        reason = f"None of its columns ({', '.join(table.columns[:8])}) names any of the images."
        plan.skip(table.file.path, reason)
        plan.notes.append(f"{table.file.name} was not used. {reason}")


def _file_column(table: LabelTable, columns: list[str], lookup: ImageLookup) -> str | None:
    """The column that names most images as files. A product list's one photo a row is left to the join."""
    headed = table.column("file")
    counts = {
        column: sum(
            (column == headed or has_image_suffix(row[column])) and lookup.knows(row[column])
            for row in table.rows
        )
        for column in columns
    }
    best = max(counts, key=lambda column: (counts[column], column == headed))
    code = table.column("key")
    by_code = (
        product_list.joins(table, [code], lookup.entries) if code and code in columns and counts[best] else {}
    )
    if any(len(joined) > counts[best] for joined in by_code.values()):
        return None
    return best if counts[best] or any(has_image_suffix(row[best]) for row in table.rows) else None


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
