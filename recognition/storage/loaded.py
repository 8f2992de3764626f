"""Models and segments mapped into this process. Loading checks every file, so each is loaded once."""

from functools import lru_cache

from recognition.storage import folders
from recognition.vision.model import Model, Segment

MODELS_KEPT = 16


@lru_cache(maxsize=MODELS_KEPT)
def model(folder: str) -> Model:
    return Model.load(folders.fetch(folder))


@lru_cache(maxsize=2 * MODELS_KEPT)
def segment(folder: str) -> Segment:
    return Segment.load(folders.fetch(folder))
