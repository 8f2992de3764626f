"""Where an upload waits for its job: in pieces, each whole or absent, named by numbers alone."""

import io
import re
from bisect import bisect_right
from collections import defaultdict
from functools import partial
from typing import Any, BinaryIO, NamedTuple

from django.core.files import File
from django.core.files.storage import default_storage

from recognition.models import Upload
from recognition.sources.files import SourceFile
from recognition.storage import deletion
from recognition.storage.folders import listing

ROOT = "uploads"


class Span(NamedTuple):
    start: int
    end: int
    name: str


def save_piece(upload_id: int, index: int, start: int, end: int, stream: Any) -> None:
    default_storage.save(f"{ROOT}/{upload_id}/{index}-{start}-{end}", File(stream))


def received(upload_id: int) -> dict[int, list[Span]]:
    """For each file, the pieces that cover it from its start, up to the first gap."""
    pieces = []
    for name in listing(default_storage, f"{ROOT}/{upload_id}")[1]:
        if re.fullmatch(r"\d+-\d+-\d+", name):
            index, start, end = map(int, name.split("-"))
            pieces.append((index, Span(start, end, f"{ROOT}/{upload_id}/{name}")))
    covered: dict[int, list[Span]] = defaultdict(list)
    for index, span in sorted(pieces):
        if span.start <= length(covered[index]) < span.end:
            covered[index].append(span)
    return covered


def length(spans: list[Span]) -> int:
    return spans[-1].end if spans else 0


def files(upload: Upload) -> list[SourceFile]:
    spans = received(upload.folder)
    return [
        SourceFile(path, size, partial(_open, spans[index + shift]))
        for path, size, index, shift in sorted(upload.announced.values_list("path", "size", "index", "shift"))
    ]


def staged_ids() -> set[int]:
    return {int(name) for name in listing(default_storage, ROOT)[0] if name.isdecimal()}


def delete(upload_id: int) -> None:
    if deletion.may_delete():
        deletion.delete_tree(default_storage, f"{ROOT}/{upload_id}")


def _open(spans: list[Span]) -> BinaryIO:
    return io.BufferedReader(_Joined(spans), 256 * 1024)


class _Joined(io.RawIOBase):
    """Pieces read as one file, which spares a large zip a second copy on disk."""

    def __init__(self, spans: list[Span]) -> None:
        self._spans, self._position = spans, 0
        self._current: tuple[Span, File] | None = None

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + (0, self._position, length(self._spans))[whence]
        if position < 0:
            raise OSError(0, "the file is too short")
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        if self._position >= length(self._spans):
            return 0
        span = self._spans[bisect_right(self._spans, self._position, key=lambda each: each.end)]
        if self._current is None or self._current[0] != span:
            self._close_piece()
            self._current = span, default_storage.open(span.name)
        piece = self._current[1]
        piece.seek(self._position - span.start)
        data = piece.read(len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def close(self) -> None:
        self._close_piece()
        super().close()

    def _close_piece(self) -> None:
        if self._current:
            self._current[1].close()
            self._current = None
