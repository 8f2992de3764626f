"""The vision code's view of stored images: their pixels, and their features from a cache."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache

from django.core.files.base import ContentFile
from django.core.files.storage import storages

from recognition.models import Image
from recognition.pictures.decoding import UnreadableImage, decode
from recognition.pictures.decoding.trial import TrialDecoder
from recognition.pictures.picture import WORKING_SIDE, Picture
from recognition.storage import originals
from recognition.vision import Extractor, Features, Rendering, extract_stored

FORMAT = 2
ROOT = "features"
RENDERED = "+"
"""Joins an extractor's folder to the name of a rendering."""
FIELDS = ("name", "content_hash", "file_size", "source_path", "source_mtime_ns")
UNREADABLE = (UnreadableImage, originals.MissingOriginal)


class StoredImages:
    """An `ImageStore` that asks the database nothing, so any thread may use it. Images need `FIELDS`."""

    def __init__(self, images: Iterable[Image]) -> None:
        self.images = {image.pk: image for image in images}
        self._storage = storages["derived"]

    def picture(self, image_id: int, side: int = WORKING_SIDE) -> Picture:
        return self._decoder(image_id)(side)

    def features(self, image_id: int, extractor: Extractor, rendering: Rendering | None = None) -> Features:
        name = self._name(image_id, extractor, rendering)
        # A cached file that is absent, cut short or of another crop is made again.
        with suppress(FileNotFoundError, ValueError), self._storage.open(name) as file:
            if file.read(len(stamp := _stamp(rendering))) == stamp:
                return Features.from_bytes(file.read())
        return self._extract(image_id, extractor, self._decoder(image_id), rendering)

    def lacking(self, image_id: int, extractors: Sequence[Extractor]) -> list[Extractor]:
        return [each for each in extractors if not self._storage.exists(self._name(image_id, each))]

    def fill_cache(self, image_id: int, extractors: Sequence[Extractor]) -> None:
        """Decodes the image once for all of them. Raises one of `UNREADABLE`."""
        picture_at = self._decoder(image_id)
        for extractor in self.lacking(image_id, extractors):
            self._extract(image_id, extractor, picture_at)

    def is_quarantined(self, image_id: int) -> bool:
        return self._storage.exists(self._quarantine(image_id))

    def decode_in_subprocess(self, image_id: int, trial: TrialDecoder) -> None:
        """An image that crashes the trial's process is refused by every store, until it passes another."""
        try:
            with originals.open_file(self.images[image_id]) as file:
                trial.check(file)
        except UnreadableImage:
            self._storage.save(self._quarantine(image_id), ContentFile(b""))
            raise
        self._storage.delete(self._quarantine(image_id))

    def _quarantine(self, image_id: int) -> str:
        return f"quarantine/{self.images[image_id].content_hash}"

    def _extract(
        self,
        image_id: int,
        extractor: Extractor,
        picture_at: Callable[[int], Picture],
        rendering: Rendering | None = None,
    ) -> Features:
        features = extract_stored(extractor, picture_at, rendering)
        content = ContentFile(_stamp(rendering) + features.to_bytes())
        self._storage.save(self._name(image_id, extractor, rendering), content)
        return features

    def _decoder(self, image_id: int) -> Callable[[int], Picture]:
        @cache
        def decoded(side: int) -> Picture:
            if self.is_quarantined(image_id):
                raise UnreadableImage("Reading this image has crashed a worker before.")
            with originals.open_file(self.images[image_id]) as file:
                return decode(file, side)

        # Smaller pictures come from the working one, just as a query's do.
        return lambda side: decoded(max(side, WORKING_SIDE)).within(side)

    def _name(self, image_id: int, extractor: Extractor, rendering: Rendering | None = None) -> str:
        digest = self.images[image_id].content_hash
        folder = folder_of(extractor) + (f"{RENDERED}{rendering.name}" if rendering else "")
        return f"{folder}/{digest[:2]}/{digest}"


def _stamp(rendering: Rendering | None) -> bytes:
    return hashlib.sha256(repr(rendering).encode()).digest() if rendering else b""


def folder_of(extractor: Extractor) -> str:
    variant = hashlib.sha256(f"{FORMAT} {extractor!r}".encode()).hexdigest()[:12]
    return f"{ROOT}/{extractor.name}-{variant}"
