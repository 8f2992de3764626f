"""Compares a folder that is indexed in place with what the collection remembers of it."""

import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from django.utils import timezone

from recognition.models import FileOutcome, Image, Import, ImportFile
from recognition.sources.files import SourceFile
from recognition.sources.options import ImportRefused
from recognition.text import counted

FEW = 10
CHUNK = 500


class KnownImage(NamedTuple):
    pk: int
    size: int
    modified: int | None
    content_hash: str
    role: str
    label: str | None
    is_live: bool


class Rescan:
    def __init__(self, import_: Import, files: Sequence[SourceFile]) -> None:
        self._import, self._root = import_, Path(import_.source)
        rows = import_.collection.images.filter(
            source_path__startswith=import_.source.rstrip("/") + "/"
        ).order_by("pk")
        fields = ("pk", "file_size", "source_mtime_ns", "content_hash", "role", "image_class__name")
        self._known: dict[str, KnownImage] = {}
        self._stale: dict[int, str] = {}
        listed = {str(file.local): (file.size, file.modified) for file in files}
        for path, trashed_at, *values in rows.values_list("source_path", "trashed_at", *fields):
            if not Path(path).is_relative_to(self._root):
                continue  # SQLite compares without regard to case
            image = KnownImage._make([*values, trashed_at is None])
            if listed.get(path) == (image.size, image.modified) or (
                image.is_live and path not in self._known
            ):
                self._known[path] = image
            if image.is_live and listed.get(path) != (image.size, image.modified):
                self._stale[image.pk] = path
        self._live_count = sum(image.is_live for image in self._known.values())
        self._read: set[str] = set()
        if self._known and not files:
            raise ImportRefused(
                f"{import_.source} is missing or empty. Is its share mounted? Nothing was changed."
            )

    def unchanged_hash(self, file: SourceFile, role: str) -> str | None:
        image = self._known.get(str(file.local))
        same = image and (image.size, image.modified, image.role) == (file.size, file.modified, role)
        return image.content_hash if image and same else None

    def role_of(self, file: SourceFile) -> str | None:
        """An editor may have moved a file's image to the test set or out of it, and that stands."""
        image = self._known.get(str(file.local))
        return image.role if image else None

    def replaced(self, new: Image) -> KnownImage | None:
        """The image that the file of `new` held before it was edited."""
        old = self._known.get(new.source_path)
        return old if old and old.pk in self._stale else None

    def saw(self, found: Image) -> None:
        self._read.add(found.source_path)

    def follows(self, stored: Image) -> bool:
        """Whether `stored` had lost its file, and so should now point to the one just found."""
        return self._stale.pop(stored.pk, None) is not None

    def remove_gone(self, even_if_doubtful: bool) -> list[str]:
        """Moves to the trash the images whose files were replaced or surely deleted. Returns notes."""
        replaced = [pk for pk, path in self._stale.items() if path in self._read]
        missing = {pk: Path(path) for pk, path in self._stale.items() if not os.path.lexists(path)}
        is_there = cache(self._is_there)
        gone = [pk for pk, path in missing.items() if even_if_doubtful or is_there(path.parent)]
        nothing_left = len(missing) == self._live_count and not replaced
        if not even_if_doubtful and (nothing_left or len(missing) > max(FEW, self._live_count / 2)):
            gone = []
        self._trash(replaced + gone)
        reason = "Its file is gone, so it was moved to the trash."
        ImportFile.objects.bulk_create(
            ImportFile(
                in_import=self._import,
                path=str(missing[pk].relative_to(self._root)),
                outcome="removed",
                reason=reason,
            )
            for pk in gone
        )
        if len(gone) == len(missing):
            return []
        return [
            f"Kept {counted(len(missing) - len(gone), 'image')} with no file: a share may be unmounted. "
            "If the files were deleted, rescan with --remove-missing."
        ]

    def forget_unchanged(self) -> None:
        """Only the latest scan lists the unchanged files, or nightly rescans would fill the database."""
        earlier = Import.objects.filter(
            collection=self._import.collection, source=self._import.source, pk__lt=self._import.pk
        )
        ImportFile.objects.filter(in_import__in=earlier, outcome=FileOutcome.DUPLICATE).delete()

    def _is_there(self, folder: Path) -> bool:
        """False if the nearest folder that exists is unreadable or empty, as a bare mount point is."""
        if not os.path.lexists(folder):
            return folder != self._root and self._is_there(folder.parent)
        try:
            with os.scandir(folder) as children:
                return any(not child.name.startswith(".") for child in children)
        except OSError:
            return False

    def _trash(self, image_ids: list[int]) -> None:
        # With no time stamp, the file counts as changed if it comes back, and is restored.
        for start in range(0, len(image_ids), CHUNK):
            images = Image.objects.filter(pk__in=image_ids[start : start + CHUNK])
            images.update(trashed_at=timezone.now(), source_mtime_ns=None)
