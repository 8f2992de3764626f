"""The slow part of importing a file, which needs no database and so runs on threads."""

import io
from collections.abc import Container, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from typing import BinaryIO

from recognition.errors import UserError
from recognition.importing.rescan import Rescan
from recognition.models import FileOutcome, Image, ImageClass
from recognition.pictures.decoding import UnreadableImage, decode
from recognition.pictures.decoding.trial import TrialDecoder
from recognition.pictures.fingerprint import fingerprint
from recognition.pictures.picture import Picture
from recognition.pictures.usability import MIN_SIDE, defect
from recognition.sources.files import SourceFile
from recognition.sources.plan import Entry
from recognition.storage import originals, previews
from recognition.system.outages import raise_if_outage
from recognition.text import is_storable

MAX_CLASS_NAME = ImageClass._meta.get_field("name").max_length or 0


@dataclass(frozen=True)
class Examined:
    """`image` is an unsaved row. It has no size if the collection already holds that file."""

    entry: Entry
    image: Image


@dataclass(frozen=True)
class Rejected:
    entry: Entry
    outcome: str
    reason: str


@dataclass(frozen=True)
class Examiner:
    """`known` holds the (content hash, role) of the collection's images, which need no decoding."""

    known: Container[tuple[str, str]]
    rescan: Rescan | None = None
    trial: TrialDecoder | None = None
    held: Mapping[SourceFile, Image] = field(default_factory=dict)

    def examine(self, entry: Entry) -> Examined | Rejected:
        image = self._row(entry)
        if fault := _name_error(entry, image):
            return Rejected(entry, FileOutcome.FAILED, fault)
        if stored := self.held.get(entry.file):
            image.content_hash, image.role, image.path = stored.content_hash, stored.role, stored.path
            if any(box.frame == (stored.height, stored.width) for box in entry.boxes):
                with suppress(UserError), entry.file.open() as stream:
                    entry.turn_boxes(stream)
            return Examined(entry, image)
        if self.rescan and (digest := self.rescan.unchanged_hash(entry.file, image.role)):
            image.content_hash = digest
            return Examined(entry, image)
        with ExitStack() as stack:
            try:
                stream = stack.enter_context(entry.file.open())
                image.content_hash = originals.content_hash(stream)
                image.file_size = stream.seek(0, io.SEEK_END)  # a page's is known only now
                picture = None if (image.content_hash, image.role) in self.known else self._decode(stream)
                entry.turn_boxes(stream)
            except UnreadableImage as error:
                return Rejected(entry, FileOutcome.FAILED, str(error))
            except OSError as error:
                raise_if_outage(error)
                return Rejected(entry, FileOutcome.FAILED, f"Cannot be opened: {error.strerror}.")
            if picture and (reason := _why_useless(picture)):
                return Rejected(entry, FileOutcome.SKIPPED, reason)
            # Past the `try`: a full disk is no fault of this file's, and must stop the import.
            self._store(image, stream, picture)
        return Examined(entry, image)

    def _row(self, entry: Entry) -> Image:
        image = Image(name=entry.name, path=entry.file.path, file_size=entry.file.size, group=entry.group)
        image.role = Image.Role.TEST if entry.test else Image.Role.TRAIN
        if self.rescan:
            image.source_path, image.source_mtime_ns = str(entry.file.local), entry.file.modified
            image.role = self.rescan.role_of(entry.file) or image.role
        return image

    def _decode(self, stream: BinaryIO) -> Picture:
        if self.trial:
            self.trial.check(stream)
        return decode(stream, previews.PREVIEW if self.rescan else previews.THUMBNAIL)

    def _store(self, image: Image, stream: BinaryIO, picture: Picture | None) -> None:
        if not self.rescan:
            originals.save(stream, image.content_hash)
        if picture is None:
            return
        image.width, image.height = picture.full_size
        image.fingerprint = fingerprint(picture.within(previews.THUMBNAIL))
        previews.save_preview(image, picture)
        if self.rescan:  # so that pages work while the share is away
            previews.save_preview(image, picture, previews.PREVIEW)


def _name_error(entry: Entry, image: Image) -> str:
    if any(len(label) > MAX_CLASS_NAME for label in (entry.label, *(box.label for box in entry.boxes))):
        return f"Its class has a name of more than {MAX_CLASS_NAME} characters."
    return "" if is_storable(image.source_path) else "Its name is not valid UTF-8. Rename it."


def _why_useless(picture: Picture) -> str:
    width, height = picture.full_size
    return {
        "tiny": f"Too small to recognize: {width} × {height} pixels, where each side needs {MIN_SIDE}.",
        "blank": "The picture is blank: one colour all over.",
        None: "",
    }[defect(picture)]
