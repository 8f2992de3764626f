"""The further pages of a TIFF, each as an image of its own."""

import io
from dataclasses import replace
from functools import partial
from typing import BinaryIO

from recognition.pictures.decoding import UnreadableImage
from recognition.pictures.decoding.pages import MAX_PAGES, further_pages, page_as_tiff
from recognition.sources.files import SourceFile
from recognition.sources.plan import Entry, Plan
from recognition.system.outages import raise_if_outage
from recognition.text import counted


def add_pages(plan: Plan, in_place: bool) -> None:
    """The file itself stands for its first page, so it is stored whole."""
    entries = []
    for entry in plan.entries:
        entries.append(entry)
        frames = _further_pages(entry.file)
        taken = [] if in_place else frames[: MAX_PAGES - 1]
        if left := len(frames) - len(taken):
            why = "Indexing in place reads only the first." if in_place else f"The limit is {MAX_PAGES:,}."
            plan.leave_out(entry.file.path, f"Left out {counted(left, 'page')}. {why}", "page", left)
        if taken:
            entry.group = entry.group or entry.file.path
            entries += [_page(entry, frame, number) for number, frame in enumerate(taken, start=2)]
    plan.entries = entries


def _further_pages(file: SourceFile) -> list[int]:
    if file.suffix not in (".tif", ".tiff"):
        return []
    try:
        with file.open() as stream:
            return further_pages(stream)
    except (OSError, UnreadableImage) as error:
        raise_if_outage(error)
        return []  # the import will then say why it cannot be read


def _page(first: Entry, frame: int, number: int) -> Entry:
    name = f"{first.file.stem} (page {number}){first.file.suffix}"
    file = SourceFile(
        "/".join((*first.file.folders, name)), first.file.size, partial(_open, first.file, frame)
    )
    return replace(first, file=file, name=name, boxes=[])


def _open(file: SourceFile, frame: int) -> BinaryIO:
    with file.open() as stream:
        return io.BytesIO(page_as_tiff(stream, frame))
