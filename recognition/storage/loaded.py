"""Models and segments mapped into this process. Loading checks every file, so it is done only on a change."""

import gc
import threading
from collections.abc import Callable, Container, Hashable, Mapping
from pathlib import Path

from recognition import networks
from recognition.models import Collection, IndexSegment, ModelVersion
from recognition.storage import folders
from recognition.vision import Model, Recognizer, Segment

MODELS_KEPT = 16


class FolderCache[Value]:
    """One value for each of the folders last used. A value is made again when its `stamp` differs."""

    def __init__(self, size: int) -> None:
        self._size, self._lock = size, threading.Lock()
        self._entries: dict[str, tuple[Hashable, Value]] = {}
        _caches.append(self)

    def get(self, folder: str, stamp: Hashable, make: Callable[[], Value]) -> Value:
        entry = self._entries.get(folder)
        if entry is None or entry[0] != stamp:
            entry = stamp, make()
        with self._lock:
            self._entries.pop(folder, None)
            self._entries[folder] = entry
            if len(self._entries) > self._size:
                del self._entries[next(iter(self._entries))]
        return entry[1]

    def keep_only(self, wanted: Container[str]) -> int:
        """Returns how many it dropped."""
        with self._lock:
            unwanted = [folder for folder in self._entries if folder not in wanted]
            for folder in unwanted:
                del self._entries[folder]
        return len(unwanted)


_caches: list[FolderCache] = []
_models = FolderCache[Model](MODELS_KEPT)
_segments = FolderCache[Segment](8 * MODELS_KEPT)


def recognizer(version: ModelVersion, classes: Mapping[int, int | None] | None = None) -> Recognizer:
    """The version with its added segments. It searches the images in `classes`, or else all of today's."""
    collection = version.collection
    if classes is None:
        classes = dict(collection.images.searchable().values_list("pk", "image_class"))
    added = [segment(name) for name in version.segment_folders()]
    return Recognizer.of(
        model(version.folder), classes, added, collection.background_class_id, networks.unavailable()
    )


def model(folder: str) -> Model:
    return _cached(_models, folder, Model.load)


def segment(folder: str) -> Segment:
    return _cached(_segments, folder, Segment.load)


def release_replaced() -> None:
    """Lets go of all but the active models and their segments. A search or a job keeps what it is using."""
    active = Collection.objects.exclude(active_version=None)
    added = IndexSegment.objects.filter(version__in=active.values("active_version"))
    wanted = {
        *active.values_list("active_version__folder", flat=True),
        *added.values_list("folder", flat=True),
    }
    if sum(cache.keep_only(wanted) for cache in _caches):
        # An idle process makes too little garbage for the collector to come by itself.
        gc.collect()


def _cached[Value](cache: FolderCache[Value], folder: str, load: Callable[[Path], Value]) -> Value:
    return cache.get(folder, folders.stamp(folder), lambda: load(folders.fetch(folder)))
