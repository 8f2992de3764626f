"""Loads each newly active model into a serving process, so that its first search is as quick as any."""

import io
import logging
from contextlib import suppress

from recognition.models import Collection
from recognition.pictures.decoding import decode
from recognition.pictures.picture import WORKING_SIDE, made_up_picture
from recognition.searching.recognizers import NotSearchable, current
from recognition.storage.loaded import MODELS_KEPT, release_replaced
from recognition.storage.previews import as_jpeg
from recognition.vision import ModelError

logger = logging.getLogger(__name__)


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
