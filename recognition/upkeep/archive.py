"""A backup's file: a plain tar that begins with a header and ends with the checksum of each member."""

import hashlib
import io
import os
import tarfile
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import zip_longest
from pathlib import Path
from typing import IO, Any

from pydantic import BaseModel, ValidationError

from recognition.errors import UserError
from recognition.system.data_folder import replacing

FORMAT = 1
HEADER, SECRET_KEY, CHECKSUMS = "treesight-backup.json", "secret-key", "SHA256SUMS"
TABLES = "database"
STORAGES = {"files": "default", "models": "models"}
"""The alias of the storage behind each folder of the archive."""
DRAFT_SUFFIX = ".treesight-partial"
BLOCK = 1 << 20

OnProgress = Callable[[int], object]
"""Called with the number of bytes done since the last call."""


def ignore_progress(count: int) -> None:
    pass


class FormatHeader(BaseModel):
    """The part of the header that every format will have."""

    format: int = FORMAT


class Header(FormatHeader):
    """The tables are as `migrations` leave them. `counters` holds the last id that each has given out."""

    created_at: datetime
    migrations: list[tuple[str, str]]
    counters: dict[str, int]
    collections: int
    images: int
    in_place: dict[str, int]
    """How many images each collection has indexed in place. Their files are not in the backup."""


class Writer:
    def __init__(self, tar: tarfile.TarFile, checksums: IO[bytes], on_progress: OnProgress) -> None:
        self._tar, self._checksums, self._on_progress = tar, checksums, on_progress

    def add(self, name: str, file: IO[bytes]) -> str:
        """Returns the SHA-256 of what was written."""
        digest = self._put(name, file)
        self._checksums.write(_checksum_line(digest, name))
        return digest

    def add_text(self, name: str, text: str) -> None:
        self.add(name, io.BytesIO(text.encode()))

    def write_checksums(self) -> None:
        self._put(CHECKSUMS, self._checksums)

    def _put(self, name: str, file: IO[bytes]) -> str:
        member = tarfile.TarInfo(name)
        member.size, member.mode, member.mtime = file.seek(0, os.SEEK_END), 0o600, int(time.time())
        file.seek(0)
        reader = _HashingReader(file, self._on_progress)
        self._tar.addfile(member, reader)
        _forget_members(self._tar)
        return reader.digest.hexdigest()


@contextmanager
def writing(path: Path, on_progress: OnProgress = ignore_progress) -> Iterator[Writer]:
    """`path` appears only once it is whole and on the disk. Only its owner can read it."""
    with (
        replacing(path, ".", DRAFT_SUFFIX, durable=True) as file,
        tempfile.TemporaryFile(dir=path.parent) as checksums,
        tarfile.TarFile(fileobj=file, mode="w", copybufsize=BLOCK) as tar,
    ):
        writer = Writer(tar, checksums, on_progress)
        yield writer
        writer.write_checksums()


def members(path: Path) -> Iterator[tuple[str, IO[bytes]]]:
    size = path.stat().st_size
    try:
        with tarfile.TarFile(path) as tar:
            while member := tar.next():
                _forget_members(tar)
                if member.offset_data + member.size > size:
                    raise _truncated_error(path)
                if not member.isfile() or {"", ".."}.intersection(member.name.split("/")):
                    raise UserError(f"{path} is not a Treesight backup: it holds {member.name!r}.")
                if file := tar.extractfile(member):
                    yield member.name, file
    except tarfile.TarError as error:
        raise _truncated_error(path) from error


def read_header(path: Path) -> Header:
    for name, file in members(path):
        if name != HEADER:
            break
        text = file.read(16 * BLOCK)
        try:
            if FormatHeader.model_validate_json(text).format > FORMAT:
                raise UserError(f"{path} was written by a newer Treesight. Upgrade this one first.")
            return Header.model_validate_json(text)
        except ValidationError as error:
            raise UserError(f"{path} is damaged: {HEADER} cannot be read.") from error
    raise UserError(f"{path} is not a Treesight backup.")


def damaged_members(path: Path, on_progress: OnProgress = ignore_progress) -> list[str]:
    """Reads every byte against the checksums."""
    with tempfile.SpooledTemporaryFile(BLOCK) as found:
        for name, file in members(path):
            if name == CHECKSUMS:
                found.seek(0)
                pairs = zip_longest(found, file, fillvalue=b"")
                return [_name_in(ours or theirs) for ours, theirs in pairs if ours != theirs]
            reader = _HashingReader(file, on_progress)
            while reader.read(BLOCK):
                pass
            found.write(_checksum_line(reader.digest.hexdigest(), name))
    raise _truncated_error(path)


class _HashingReader:
    def __init__(self, file: IO[bytes], on_progress: OnProgress) -> None:
        self.digest, self._file, self._on_progress = hashlib.sha256(), file, on_progress

    def read(self, size: int = -1) -> bytes:
        block = self._file.read(size)
        self.digest.update(block)
        self._on_progress(len(block))
        return block


def _checksum_line(digest: str, name: str) -> bytes:
    """As `sha256sum` writes it."""
    return f"{digest}  {name}\n".encode(errors="surrogateescape")


def _name_in(line: bytes) -> str:
    return line.partition(b"  ")[2].rstrip(b"\n").decode(errors="replace")


def _truncated_error(path: Path) -> UserError:
    return UserError(f"{path} is cut short, damaged or compressed, or is not a Treesight backup.")


def _forget_members(tar: Any) -> None:
    """`tarfile` would keep a record of each in memory."""
    tar.members.clear()
