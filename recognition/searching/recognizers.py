"""A collection's recognizer, kept in memory for as long as nothing that it depends on changes."""

from dataclasses import dataclass
from functools import partial

from recognition import networks
from recognition.errors import UserError
from recognition.models import Collection, Image
from recognition.storage import folders, loaded
from recognition.training import damage
from recognition.vision import ModelError, Recognizer

_recognizers = loaded.FolderCache[Recognizer](loaded.MODELS_KEPT)


class NotSearchable(UserError):
    """Its text is for users."""


@dataclass(frozen=True)
class Current:
    recognizer: Recognizer
    version: int
    threshold: float | None


def current(collection: Collection) -> Current:
    """Reads the collection's row afresh, so the very next search sees any change."""
    fields = ("active_version__folder", "revision", "background_class", "active_version__number", "threshold")
    added = "active_version__segments"
    itself = Collection.objects.filter(pk=collection.pk).exclude(active_version=None)
    rows = list(itself.order_by(f"{added}__pk").values_list(*fields, f"{added}__folder"))
    if not rows:
        raise NotSearchable(f"“{collection}” has not been trained yet.")
    folder, revision, background_class, number, threshold, _ = rows[0]
    segments = [row[-1] for row in rows if row[-1]]
    # Mapped files change under a running process, if someone writes to them.
    stamp = (revision, background_class, networks.unavailable(), *map(folders.stamp, [folder, *segments]))
    build = partial(_build, collection, folder, segments, background_class)
    return Current(_recognizers.get(folder, stamp, build), number, threshold)


def _build(
    collection: Collection, folder: str, segments: list[str], background_class: int | None
) -> Recognizer:
    classes = dict(Image.objects.searchable().filter(collection=collection).values_list("pk", "image_class"))
    try:
        return loaded.recognizer(folder, segments, classes, background_class)
    except ModelError as error:
        damage.report(folder, error)
        raise NotSearchable(f"The model of “{collection}” is being rebuilt. {error}") from error
