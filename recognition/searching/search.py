"""The one search behind the command line, the pages and the API."""

import time
from pathlib import Path
from typing import Any, BinaryIO

from recognition.models import Collection
from recognition.searching import recognizers, turns
from recognition.searching.area import Area, Part
from recognition.searching.description import describe, describe_maps
from recognition.vision.errors import ModelError
from recognition.vision.settings import SearchOptions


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
    recognizer = current.recognizer
    if without_image is not None:
        recognizer = recognizers.leaving_out(recognizer, without_image)
    options = options or SearchOptions()
    if options.threshold is None:
        options = options.model_copy(update={"threshold": current.threshold})
    with turns.turn():
        started = time.perf_counter()
        part = Part.read(source, area)
        decoding = time.perf_counter() - started
        try:
            answer = recognizer.search(part.picture, options)
        except ModelError as error:
            raise recognizers.NotSearchable(str(error)) from error
    seconds = {"decode": decoding, **answer.seconds}
    return {
        **describe(collection, answer, part),
        **(describe_maps(collection, answer, part) if maps else {}),
        "seconds": {stage: round(value, 4) for stage, value in seconds.items()},
        "area": list(area) if area else None,
        "version": current.version,
    }
