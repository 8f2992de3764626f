"""Models and segments mapped into this process. Loading checks every file, so it is done only on a change."""

from collections.abc import Iterable, Mapping
from functools import lru_cache

from recognition import networks
from recognition.storage import folders
from recognition.vision.model import Model, Segment
from recognition.vision.recognizer import Recognizer

MODELS_KEPT = 16


def recognizer(
    folder: str, segments: Iterable[str], classes: Mapping[int, int | None], background_class: int | None
) -> Recognizer:
    added = [segment(name) for name in segments]
    return Recognizer.of(model(folder), classes, added, background_class, networks.unavailable())


def model(folder: str) -> Model:
    return _model(folder, folders.stamp(folder))


def segment(folder: str) -> Segment:
    return _segment(folder, folders.stamp(folder))


@lru_cache(maxsize=MODELS_KEPT)
def _model(folder: str, stamp: int) -> Model:
    return Model.load(folders.fetch(folder))


@lru_cache(maxsize=2 * MODELS_KEPT)
def _segment(folder: str, stamp: int) -> Segment:
    return Segment.load(folders.fetch(folder))
