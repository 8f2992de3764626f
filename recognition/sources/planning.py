"""From a list of files to the plan for importing them."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from recognition.pictures.decoding import looks_like_image
from recognition.sources import layout
from recognition.sources.annotations.masks import find_masks
from recognition.sources.archives import OpenZips, UnreadableZip, list_zip
from recognition.sources.files import (
    LABELS_SUFFIXES,
    NOT_AN_IMAGE,
    SourceFile,
    check_file_count,
    has_image_suffix,
    list_folder,
    local_file,
    reason_to_skip,
    size_fault,
)
from recognition.sources.labels import LabelReader, resolve_classes
from recognition.sources.manifest import MANIFEST_NAME, read_manifest
from recognition.sources.options import LAYOUTS, Choice, ImportOptions, ImportRefused, Layout
from recognition.sources.pages import add_pages
from recognition.sources.plan import Entry, Plan
from recognition.text import clean_text, counted


def list_path(path: Path, leave_out: Path | None = None) -> list[SourceFile]:
    if not path.exists():
        raise ImportRefused(f"There is no folder or file at {path}.")
    return list_folder(path, leave_out) if path.is_dir() else [local_file(path, clean_text(path.name))]


def make_plan(
    files: Sequence[SourceFile],
    options: ImportOptions,
    zips: OpenZips | None = None,
    held: Callable[[], list[Entry]] | None = None,
) -> Plan:
    """Zips among the files are opened if there is a `zips`, and stay readable until it closes.

    Labels files that come with no image speak of those that `held` gives.
    """
    plan = Plan()
    labels = _classify_files(plan, files if zips is None else _with_zips_opened(files, options, zips))
    if manifests := [file for file in labels if file.name == MANIFEST_NAME]:
        for file in labels:
            if file in manifests:
                read_manifest(plan, file)
            else:
                plan.skip(file.path, f"Labels are taken from {MANIFEST_NAME}.")
    elif held and labels and not plan.entries:
        _label_existing(plan, held(), labels, options)
    else:
        _label(plan, labels, options)
        add_pages(plan, in_place=zips is None)
    for entry in plan.entries:
        entry.test |= options.test
        if label := clean_text(options.label):
            entry.label, entry.unconfirmed = label, False
    _note_lookalikes(plan)
    if unused := [counted(count, noun) for noun, count in plan.unused.items() if count]:
        plan.notes.append(f"Not used: {', '.join(unused)}.")
    return plan


def list_images(files: Sequence[SourceFile], options: ImportOptions, zips: OpenZips) -> Plan:
    """The images alone, with no labels read, and a remark on each other file."""
    plan = Plan()
    for file in _classify_files(plan, _with_zips_opened(files, options, zips)):
        plan.skip(file.path, NOT_AN_IMAGE)
    return plan


def _with_zips_opened(
    files: Sequence[SourceFile], options: ImportOptions, zips: OpenZips
) -> list[SourceFile]:
    opened = []
    for file in files:
        if file.suffix != ".zip" or file.fault or reason_to_skip(file.path):
            opened.append(file)
            continue
        try:
            members = list_zip(file, options.zip_encoding, zips)
        except UnreadableZip as error:
            if len(files) == 1:
                raise
            opened.append(replace(file, fault=str(error)))
            continue
        # Among other files, cats.zip stands for a folder cats/, unless it brings folders of its own.
        loose = any(has_image_suffix(each.path) and not each.folders for each in members)
        named = len(files) > 1 and (loose or layout.is_split_name(file.stem))
        wrapped = not loose and any(each.folders[:1] == (file.stem,) for each in members)
        folders = (*file.folders, file.stem) if named and not wrapped else file.folders
        opened += [replace(each, path="/".join((*folders, each.path))) for each in members]
        check_file_count(len(opened))
    return opened


def _classify_files(plan: Plan, files: Sequence[SourceFile]) -> list[SourceFile]:
    """Makes an entry of each image, and returns the files that may hold labels."""
    labels = []
    for file in files:
        if reason := reason_to_skip(file.path):
            plan.skip(file.path, reason)
        elif fault := file.fault or size_fault(file.path, file.size):
            plan.fail(file.path, fault)
        elif file.suffix in LABELS_SUFFIXES:
            labels.append(file)
        elif file.suffix == ".zip":
            plan.skip(file.path, "A zip inside a zip, or in a folder indexed in place, is not opened.")
        elif has_image_suffix(file.path) or _has_image_header(file):
            plan.entries.append(Entry(file, file.name))
        else:
            plan.skip(file.path, NOT_AN_IMAGE)
    return labels


def _has_image_header(file: SourceFile) -> bool:
    try:
        with file.open() as stream:
            return looks_like_image(stream.read(32))
    except OSError:
        return True  # the import will then say why it cannot be read


def _label(plan: Plan, labels: list[SourceFile], options: ImportOptions) -> None:
    automatic = options.layout == "auto"
    literal = options.layout == "top"
    masks = {} if literal else find_masks(plan.entries)
    plan.entries = [entry for entry in plan.entries if entry not in masks]
    places = {entry: entry.file.folders for entry in plan.entries}
    if not literal:
        places = layout.read_unsorted(plan, layout.read_splits(plan))
    readings = layout.likely_layouts(places) if automatic else [options.layout]
    # The one folder that holds everything is a class only if nothing else gives classes.
    tentative = automatic and layout.is_flat(places)
    if not tentative:
        _place(places, readings[0])
    LabelReader(plan, options).read(labels, masks)
    plan.notes += [
        f"Read {counted(count, 'file')} of {kind}." for kind, count in plan.annotation_files.items()
    ]
    given = {label for entry in places for label in entry.given}
    if tentative and not given:
        _place(places, readings[0])
    elif tentative and layout.read_layout(places, "folders")[0][0] in given:
        _place(places, "folders")
    by_place = [entry.label for entry in places]
    resolve_classes(plan, keep_places=not automatic)
    counts = any(label and label == entry.label for label, entry in zip(by_place, places, strict=True))
    if places and not options.label and (not given or (counts and not tentative)):
        _note_layout(plan, places, readings)
    if places and not options.label:
        offered = [each for each in LAYOUTS if each != "auto"]
        choices = [
            Choice(value=each, label=LAYOUTS[each], example=layout.describe(places, each)) for each in offered
        ]
        plan.offer("layout", readings[0] if counts or not given else "auto", choices)


def _label_existing(plan: Plan, held: list[Entry], labels: list[SourceFile], options: ImportOptions) -> None:
    # Where images have their classes already, a list of product codes only adds details.
    if options.layout == "auto" and 2 * sum(bool(entry.label) for entry in held) > len(held):
        options = options.model_copy(update={"layout": "none"})
    plan.entries = held
    LabelReader(plan, options).read(labels, {})
    plan.entries = [entry for entry in held if entry.stated or entry.boxes or entry.extra or entry.group]
    resolve_classes(plan, keep_places=True)
    plan.notes.append("No images came with it, so it was applied to those already in the collection.")


def _place(places: dict[Entry, layout.Folders], reading: Layout) -> None:
    for entry, (label, group) in zip(places, layout.read_layout(places, reading), strict=True):
        entry.label, entry.group = label, entry.group or group


def _note_lookalikes(plan: Plan) -> None:
    """Case can matter, as with letters, so such classes are pointed out and not merged."""
    spellings = defaultdict(list)
    for label in dict.fromkeys(entry.label for entry in plan.entries):
        spellings[" ".join(label.casefold().split())].append(f"“{label}”")
    if alike := [" and ".join(names) for names in spellings.values() if len(names) > 1]:
        plan.notes.append(f"Kept apart classes that differ only in case or spacing: {'; '.join(alike[:5])}.")


def _note_layout(plan: Plan, places: dict[Entry, layout.Folders], readings: list[Layout]) -> None:
    taken = readings[0]
    wrapper = layout.wrapper_of(places)
    if wrapper and taken == "folders" and not layout.is_flat(places):
        plan.notes.append(f"Took {'/'.join(wrapper)}/ as a wrapper, not a class.")
    plan.notes.append(f"Layout “{taken}”. {LAYOUTS[taken]} ({layout.describe(places, taken)}).")
    if len(readings) > 1:
        plan.doubts.append(layout.layout_question(places, readings))
