"""A collection's recognizer, kept in memory for as long as nothing that it depends on changes."""

import io
import logging
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from django.db.models import F

from recognition import networks
from recognition.errors import UserError
from recognition.models import Collection, ModelVersion
from recognition.pictures.decoding import decode
from recognition.pictures.picture import WORKING_SIDE, made_up_picture
from recognition.searching.barcodes import KnownCodes
from recognition.storage import folders, loaded
from recognition.storage.loaded import MODELS_KEPT, release_replaced
from recognition.storage.previews import as_jpeg
from recognition.training import damage
from recognition.vision import ModelError, Recognizer

_recognizers = loaded.FolderCache[Recognizer](loaded.MODELS_KEPT)
_codes = loaded.FolderCache[KnownCodes](loaded.MODELS_KEPT)
logger = logging.getLogger(__name__)


class NotSearchable(UserError):
    """Its text is for users."""


@dataclass(frozen=True)
class Current:
    recognizer: Recognizer
    version: int
    threshold: float | None
    folder: str
    codes: KnownCodes


def current(collection: Collection) -> Current:
    """Reads the collection's row afresh, so the very next search sees any change."""
    active = ModelVersion.objects.filter(collection=collection, collection__active_version=F("pk"))
    active = active.select_related("collection").defer("settings", "choices", "summary")
    # A row for each segment, so that one query is enough.
    rows = list(active.annotate(segment=F("segments__folder")).order_by("segment"))
    if not rows:
        raise NotSearchable(f"“{collection}” has not been trained yet.")
    version, collection = rows[0], rows[0].collection
    # Mapped files change under a running process, if someone writes to them.
    files = map(folders.stamp, [version.folder, *(row.segment for row in rows if row.segment)])
    stamp = (collection.revision, collection.background_class_id, networks.unavailable(), *files)
    try:
        recognizer = _recognizers.get(version.folder, stamp, partial(loaded.recognizer, version))
    except ModelError as error:
        damage.report(version.folder, error)
        raise NotSearchable(f"The model of “{collection}” is being rebuilt. {error}") from error
    codes = _codes.get(version.folder, stamp, partial(KnownCodes.of, collection))
    return Current(recognizer, version.number, collection.threshold, version.folder, codes)


def preload(done: set[int]) -> set[int]:
    """Takes the versions that it returned last time. A real search reports any fault, so this does not."""
    release_replaced()
    trained = Collection.objects.filter(active_version__isnull=False).order_by("-active_version")
    collections = {
        each.active_version_id or 0: each for each in trained.only("name", "active_version")[:MODELS_KEPT]
    }
    for version in collections.keys() - done:
        try:
            with suppress(NotSearchable, ModelError):
                photo = io.BytesIO(as_jpeg(made_up_picture(), WORKING_SIDE))
                # Nothing matches it, so every stage runs.
                current(collections[version]).recognizer.search(decode(photo))
        except Exception:
            # Such as a bucket that is away. The process must still become ready.
            logger.exception("The model of “%s” will be loaded by its first search", collections[version])
    return set(collections)
