"""The one search behind the command line, the pages and the API."""

import time
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from recognition.models import Collection
from recognition.searching import recognizers, turns
from recognition.searching.area import Area, Part
from recognition.searching.description import describe, describe_maps
from recognition.vision import Answer, ModelError, SearchOptions


class Recognized(NamedTuple):
    answer: Answer
    part: Part
    decoding_seconds: float


def search(
    collection: Collection,
    source: Path | BinaryIO,
    options: SearchOptions | None = None,
    area: Area | None = None,
    maps: bool = False,
    without_image: int | None = None,
) -> dict[str, Any]:
    """The answer as JSON; docs/commands.md lists its keys. Raises `UnreadableImage` or `NotSearchable`."""
    current = recognizers.current(collection)
    if without_image is not None:
        itself = current.recognizer.index_view.image_ids == without_image
        current = replace(current, recognizer=current.recognizer.without(itself))
    answer, part, decoding = recognize(current, source, options or SearchOptions(), area)
    seconds = {"decode": decoding, **answer.seconds}
    return {
        **describe(collection, answer, part),
        **(describe_maps(collection, answer, part) if maps else {}),
        "seconds": {stage: round(value, 4) for stage, value in seconds.items()},
        "area": list(area) if area else None,
        "version": current.version,
    }


def recognize(
    current: recognizers.Current, source: Path | BinaryIO, options: SearchOptions, area: Area | None = None
) -> Recognized:
    """The slow part of a search. It asks the database nothing, so any thread may run it."""
    if options.threshold is None:
        options = options.model_copy(update={"threshold": current.threshold})
    with turns.turn():
        started = time.perf_counter()
        part = Part.read(source, area)
        decoding = time.perf_counter() - started
        try:
            return Recognized(current.recognizer.search(part.picture, options), part, decoding)
        except ModelError as error:
            raise recognizers.NotSearchable(str(error)) from error
