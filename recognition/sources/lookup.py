"""Finds the image that a labels file means, however it spells the path."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from recognition.errors import UserError
from recognition.sources.files import SourceFile, clean_path, has_image_suffix, path_in_address
from recognition.sources.layout import CONTAINER, shared_folders, side_in
from recognition.sources.plan import Entry

ADDRESS = re.compile(r"\w+://|/data/(upload|local-files)/")
# What Label Studio puts before the name of a file that is uploaded to it.
UPLOADED = re.compile(r"^[0-9a-f]{8}(-|__)")


class NotFound(UserError):
    """Its text is for users."""


class ImageLookup:
    def __init__(self, entries: Sequence[Entry]) -> None:
        self.entries = entries
        # The images that were named by a file such as val.txt (True) or train.csv (False).
        self.listed: dict[bool, set[Entry]] = {False: set(), True: set()}
        self._held_out = {entry for entry in entries if entry.test}
        self._wrapper_depth = len(shared_folders([entry.file.folders for entry in entries]))

    def find(self, reference: str, source: SourceFile, label: str = "", split: str = "") -> Entry:
        """The image that `source` calls `reference`. Its class or its side may tell namesakes apart."""
        found: list[Entry] = []
        for path in _spellings(reference):
            if found := self._at(path, source, label):
                break
        side = side_in(source.stem)
        if side is False and "/" not in path:  # numbers often begin again in the test set
            found = [entry for entry in found if entry not in self._held_out]
        if not found:
            raise NotFound(f"No image is called “{reference}”.")
        if len(found) > 1:
            found = _narrowed(found, path, source, split)
        if len(found) > 1:
            raise NotFound(f"Several images are called “{reference}”. Give its folder too.")
        if side is not None:
            self.listed[side].add(found[0])
        return found[0]

    def knows(self, reference: str) -> bool:
        return any(path.rpartition("/")[2].casefold() in self._endings for path in _spellings(reference))

    def beside(self, source: SourceFile) -> Entry | None:
        """The image that a file of the same name describes: images/a.jpg for labels/a.txt."""
        found = self._places.get(_place(source)) or self._endings.get(source.stem.casefold(), [])
        return found[0] if len(found) == 1 else None

    def _at(self, path: str, source: SourceFile, label: str) -> list[Entry]:
        near = "/".join((*source.folders, path))
        return (
            self._endings.get("/" + near.casefold())
            or self._endings.get(f"{label}/{path}".casefold())
            or self._endings.get(path.casefold())
            or self._moved(path)
            or self._converted(path)
        )

    @cached_property
    def _endings(self) -> dict[str, list[Entry]]:
        """By every ending of each path, with and without its suffix. A whole path starts with a slash."""
        endings = defaultdict(list)
        for entry in self.entries:
            for name in {entry.file.name, entry.file.stem}:
                parts = [part.casefold() for part in ("", *entry.file.folders, name)]
                for start in range(len(parts)):
                    endings["/".join(parts[start:])].append(entry)
        return endings

    @cached_property
    def _places(self) -> dict[tuple[str, ...], list[Entry]]:
        places = defaultdict(list)
        for entry in self.entries:
            places[_place(entry.file)].append(entry)
        return places

    def _moved(self, path: str) -> list[Entry]:
        """For a path from another computer, which must end with all of the image's own."""
        parts = path.casefold().split("/")
        for start in range(1, len(parts)):
            found = self._endings.get("/".join(parts[start:]), [])
            depth = self._wrapper_depth + len(parts) - start
            if whole := [entry for entry in found if len(entry.file.folders) < depth]:
                return whole
        return []

    def _converted(self, path: str) -> list[Entry]:
        """For an image that was saved in another format since it was labelled."""
        return self._endings.get(path.rpartition(".")[0].casefold(), []) if has_image_suffix(path) else []


def _spellings(reference: str) -> Iterator[str]:
    """As it is written; then unescaped; then, for what a server gave an address, by its name alone."""
    yield (path := clean_path(reference))
    if (unescaped := clean_path(path_in_address(reference))) != path:
        yield unescaped
    name = unescaped.rpartition("/")[2]
    if ADDRESS.match(reference):
        yield name
    if UPLOADED.match(name):
        yield UPLOADED.sub("", name)


def _narrowed(found: list[Entry], path: str, source: SourceFile, split: str) -> list[Entry]:
    """Prefers the exact spelling, then a folder that the labels file is named after, then its side."""
    found = [entry for entry in found if entry.file.path.endswith(path)] or found
    words = {*source.stem.replace("-", "_").split("_"), *source.folders, split}
    side = side_in(source.stem) if side_in(split) is None else side_in(split)
    scores = [(len(words.intersection(entry.file.folders)), entry.test is side) for entry in found]
    best = max(scores)
    return [entry for entry, score in zip(found, scores, strict=True) if score == best]


def _place(file: SourceFile) -> tuple[str, ...]:
    return (
        *(name.casefold() for name in file.folders if not CONTAINER.fullmatch(name)),
        file.stem.casefold(),
    )
