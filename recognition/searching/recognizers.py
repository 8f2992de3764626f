"""A collection's recognizer, kept in memory for as long as nothing that it depends on changes."""

import threading
from dataclasses import dataclass

from recognition import networks
from recognition.models import Collection, Image, IndexSegment
from recognition.storage import folders, loaded
from recognition.training import damage
from recognition.vision.errors import ModelError
from recognition.vision.recognizer import Recognizer

_kept: dict[int, tuple[object, dict[str, int], Recognizer]] = {}
_keeping = threading.Lock()


class NotSearchable(Exception):
    """Its text is for users."""


@dataclass(frozen=True)
class Current:
    recognizer: Recognizer
    version: int
    threshold: float | None


def current(collection: Collection) -> Current:
    """Reads the collection's row afresh, so the very next search sees any change."""
    fields = ("active_version__folder", "revision", "background_class", "active_version__number", "threshold")
    row = Collection.objects.filter(pk=collection.pk).values_list(*fields).first()
    if row is None or row[0] is None:
        raise NotSearchable(f"“{collection}” has not been trained yet.")
    folder, revision, background_class, number, threshold = row
    key = (folder, revision, background_class, networks.unavailable())
    kept_key, stamps, recognizer = _kept.get(collection.pk, (None, {}, None))
    # Mapped files change under a running process, if someone writes to them.
    if recognizer is None or kept_key != key or any(folders.stamp(name) != stamps[name] for name in stamps):
        stamps, recognizer = _build(collection, folder, background_class)
        with _keeping:
            _kept.pop(collection.pk, None)
            _kept[collection.pk] = key, stamps, recognizer
            if len(_kept) > loaded.MODELS_KEPT:
                del _kept[next(iter(_kept))]
    return Current(recognizer, number, threshold)


def _build(
    collection: Collection, folder: str, background_class: int | None
) -> tuple[dict[str, int], Recognizer]:
    classes = dict(Image.objects.searchable().filter(collection=collection).values_list("pk", "image_class"))
    added = (
        IndexSegment.objects.filter(version__folder=folder).order_by("pk").values_list("folder", flat=True)
    )
    stamps = {name: folders.stamp(name) for name in (folder, *added)}
    try:
        return stamps, loaded.recognizer(folder, added, classes, background_class)
    except ModelError as error:
        damage.report(folder, error)
        raise NotSearchable(f"The model of “{collection}” is being rebuilt. {error}") from error
