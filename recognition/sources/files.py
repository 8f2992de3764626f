"""Files to import, wherever they lie, and the names that they go by."""

import os
import re
import stat
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import BinaryIO
from urllib.parse import unquote

from recognition.pictures.decoding import IMAGE_SUFFIXES, MAX_FILE_BYTES
from recognition.sources.options import ImportRefused
from recognition.text import clean_text

MAX_FILES = 1_000_000
MAX_LABELS_BYTES = 1024**3
MAX_ZIP_BYTES = 200 * 1024**3

TABLE_SUFFIXES = frozenset({".csv", ".tsv", ".xlsx"})
LABELS_SUFFIXES = TABLE_SUFFIXES | {".json", ".xml", ".txt", ".yaml", ".yml", ".names", ".labels"}
JUNK = frozenset(
    {"__macosx", "thumbs.db", "ehthumbs.db", "desktop.ini", "@eadir", "#recycle", "#snapshot"}
    | {"$recycle.bin", "system volume information", "lost+found"}
)
NOT_AN_IMAGE = "Not an image."
UNSUPPORTED = {
    suffix: reason
    for suffixes, reason in [
        (".cr2 .cr3 .nef .arw .dng .orf .raf .rw2 .pef", "A camera raw file. Export it as JPEG or TIFF."),
        (".mp4 .mov .avi .mkv .m4v .webm .mp3 .wav .doc .docx .md .html .xmp .aae", NOT_AN_IMAGE),
        (".pdf .svg .psd .eps .ai .jp2 .jxl", "This format is not read. Export it as JPEG, PNG or TIFF."),
        (".xls .ods .numbers", "This kind of spreadsheet is not read. Save it as .xlsx or CSV."),
        (".rar .7z .tar .gz .tgz", "This kind of archive is not read. Unpack it, or make a zip."),
    ]
    for suffix in suffixes.split()
}


@dataclass(frozen=True, eq=False)
class SourceFile:
    """`path` is relative and only ever shown or matched: nothing is written to a place that it names.

    `local` is where a folder's file lies. `fault` says why a file or a whole folder cannot be read.
    """

    path: str
    size: int
    open: Callable[[], BinaryIO]
    modified: int = 0
    local: Path | None = None
    fault: str = ""

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @cached_property
    def folders(self) -> tuple[str, ...]:
        return tuple(self.path.split("/")[:-1])

    @property
    def suffix(self) -> str:
        return suffix_of(self.path)

    @property
    def stem(self) -> str:
        return self.name.rpartition(".")[0] if self.suffix else self.name

    def read(self) -> bytes:
        with self.open() as stream:
            return stream.read()


def suffix_of(path: str) -> str:
    stem, dot, ending = path.rpartition("/")[2].rpartition(".")
    return dot + ending.lower() if stem else ""


def clean_path(path: str) -> str:
    parts = (clean_text(part) for part in re.split(r"[/\\]", path))
    return "/".join(part for part in parts if part not in ("", ".", ".."))


def path_in_address(reference: str) -> str:
    """The path in a web address, unescaped and with no ?v=2. Label Studio gives a local one as ?d=path."""
    path, _, query = reference.partition("#")[0].partition("?")
    return unquote(query[2:] if query.startswith("d=") else path)


def is_junk(path: str) -> bool:
    """What operating systems, file servers and office programs leave behind."""
    return any(part.startswith((".", "~$")) or part.lower() in JUNK for part in path.split("/"))


def reason_to_skip(path: str) -> str:
    """Why a file need not even be opened, if so."""
    return "A hidden or system file." if is_junk(path) else UNSUPPORTED.get(suffix_of(path), "")


def size_fault(path: str, size: int) -> str:
    suffix = suffix_of(path)
    unpacked_limit = MAX_LABELS_BYTES if suffix in LABELS_SUFFIXES else MAX_FILE_BYTES
    limit = MAX_ZIP_BYTES if suffix == ".zip" else unpacked_limit
    return f"The file is larger than the limit of {limit // 1024**3} GB." if size > limit else ""


def has_image_suffix(path: str) -> bool:
    return suffix_of(path) in IMAGE_SUFFIXES


def check_file_count(count: int) -> None:
    if count > MAX_FILES:
        raise ImportRefused(f"One import takes at most {MAX_FILES:,} files. Import them in parts.")


def local_file(location: Path, path: str) -> SourceFile:
    opener = partial(_open, location)
    try:
        status = location.stat()
    except OSError as error:
        return SourceFile(path, 0, opener, local=location, fault=f"Cannot be opened: {error.strerror}.")
    fault = "" if stat.S_ISREG(status.st_mode) else "Not an ordinary file."
    return SourceFile(path, status.st_size, opener, status.st_mtime_ns, location, fault)


def list_folder(root: Path, leave_out: Path | None = None) -> list[SourceFile]:
    """Every file below `root`. Links are followed, except back up into a folder that holds them."""
    found: list[SourceFile] = []
    pending: list[tuple[Path, str, tuple[Path, ...]]] = [(root, "", ())]
    while pending:
        folder, prefix, above = pending.pop()
        if (real := folder.resolve()) in above or real == leave_out:
            continue
        try:
            children = list(os.scandir(folder))
        except OSError as error:
            fault = f"The folder cannot be read: {error.strerror}."
            found.append(SourceFile(prefix or "./", 0, partial(_open, folder), local=folder, fault=fault))
            continue
        for child in children:
            path = prefix + clean_text(child.name)
            if not child.is_dir():
                found.append(local_file(Path(child), path))
            elif not is_junk(path):
                pending.append((Path(child), path + "/", (*above, real)))
        check_file_count(len(found))
    return sorted(found, key=lambda file: file.path)


def _open(location: Path) -> BinaryIO:
    return location.open("rb")
