"""A search by words, answered in the form of a search with a photo."""

import time

import numpy as np

from recognition.models import Collection
from recognition.models.results import NO_MATCH_MESSAGES, SearchResult
from recognition.pictures.picture import Picture
from recognition.searching.area import Crop
from recognition.searching.filters import Criteria
from recognition.searching.listing import Listing
from recognition.searching.results import Recognized, describe
from recognition.vision import Answer, Ranked


def search_by_words(collection: Collection, criteria: Criteria, top: int, sort: str = "") -> SearchResult:
    """It has no match and no regions. Its `version` is 0 if the collection has not been trained."""
    started = time.perf_counter()
    classes, images = Listing(collection, criteria, sort).ranked(top)
    answer = Answer(
        calibrated=False,
        classes=list(map(Ranked._make, classes)),
        images=list(map(Ranked._make, images)),
        seconds={"words": time.perf_counter() - started},
    )
    no_photo = Crop(Picture.of(np.zeros((1, 1, 3), np.uint8)), whole_size=(0, 0))
    version = collection.active_version.number if collection.active_version else 0
    result = describe(collection, Recognized(answer, no_photo, 0, version))
    result.reason, result.message = "words", NO_MATCH_MESSAGES["words"]
    return result
