"""The one search behind the command line, the pages and the API."""

import time
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from recognition.models import Collection
from recognition.models.results import Area, SearchResult
from recognition.searching import barcodes, concurrency, recognizers
from recognition.searching.area import Crop
from recognition.searching.filters import ANYTHING, Criteria
from recognition.searching.narrowing import checked, narrowed
from recognition.searching.results import Recognized, describe
from recognition.vision import Answer, ModelError, SearchOptions


def search(
    collection: Collection,
    source: Path | BinaryIO,
    options: SearchOptions | None = None,
    area: Area | None = None,
    maps: bool = False,
    without_image: int | None = None,
    criteria: Criteria = ANYTHING,
    for_visitor: bool = False,
) -> SearchResult:
    """Raises `UnreadableImage`, `NotSearchable`, `BadCriteria` or `NothingLeft`."""
    current = recognizers.current(collection)
    if without_image is not None:
        itself = current.recognizer.index_view.image_ids == without_image
        current = replace(current, recognizer=current.recognizer.without(itself), codes=barcodes.KnownCodes())
    if for_visitor:
        current = replace(current, codes=current.codes.for_visitors())
    options, narrow = options or SearchOptions(), narrowed(current, collection, criteria)
    recognized = recognize(narrow, source, options, area)
    result = describe(collection, recognized, maps)

    def unfiltered() -> Answer:
        with concurrency.slot():
            own = SearchOptions(threshold=current.threshold)
            return current.recognizer.search(recognized.crop.picture, own)

    return checked(result, narrow, unfiltered) if criteria else result


def recognize(
    current: recognizers.Current, source: Path | BinaryIO, options: SearchOptions, area: Area | None = None
) -> Recognized:
    """The slow part of a search. It asks the database nothing, so any thread may run it."""
    if options.threshold is None:
        options = options.model_copy(update={"threshold": current.threshold})
    with concurrency.slot():
        started = time.perf_counter()
        crop = Crop.read(source, area)
        decoding = time.perf_counter() - started
        try:
            answer = current.recognizer.search(crop.picture, current.codes.widened(options), crop.detail)
        except ModelError as error:
            raise recognizers.NotSearchable(str(error)) from error
        recognized, read = Recognized(answer, crop, decoding, current.version), barcodes.reader(source, area)
        return barcodes.apply(recognized, read, current.codes, current.recognizer, options.top)
