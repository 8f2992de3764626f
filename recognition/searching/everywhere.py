"""One search of several collections, which says where each hit lives."""

import time
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import BinaryIO

from pydantic import Field

from recognition.models import Collection
from recognition.models.results import Named, Schema, SearchResult
from recognition.searching import barcodes, concurrency, recognizers
from recognition.searching.area import Crop
from recognition.searching.filters import Criteria
from recognition.searching.listing import Item, Listing
from recognition.searching.narrowing import NothingLeft, checked, narrowed
from recognition.searching.results import Recognized, describe
from recognition.searching.words import Words
from recognition.vision import THRESHOLD, ModelError, SearchOptions, SharedPhoto


class FoundByWords(Schema):
    collection: Named
    count: int = Field(description="Of all that the words find there.")
    items: list[Item]


class FoundByPhoto(Schema):
    collection: Named
    result: SearchResult


class PhotoResults(Schema):
    results: list[FoundByPhoto] = Field(description="Matches first, then by confidence.")
    skipped: list[Named] = Field(description="Collections that have no model to search with.")


def by_words(collections: Iterable[Collection], criteria: Criteria, top: int) -> list[FoundByWords]:
    """The collections in which the words find something, best first."""
    words = Words(criteria.text)
    listings = (Listing(each, criteria, group="auto", words=words) for each in collections if criteria)
    return [
        FoundByWords(collection=_named(each.collection), count=len(each), items=each[:top])
        for each in sorted(filter(len, listings), key=lambda each: each.strength)
    ]


def by_photo(
    collections: Iterable[Collection], source: Path | BinaryIO, criteria: Criteria, top: int
) -> PhotoResults:
    """The photo is decoded, and its features are extracted, once. Raises `UnreadableImage`."""
    searched, skipped, words = [], [], Words(criteria.text)
    for collection in collections:
        try:
            current = recognizers.current(collection)
            searched.append((collection, current, narrowed(current, collection, criteria, words)))
        except recognizers.NotSearchable:
            skipped.append(collection)
        except NothingLeft:
            continue
    results = []
    with concurrency.slot():
        started = time.perf_counter()
        crop = Crop.read(source)
        decoding, photo = time.perf_counter() - started, SharedPhoto(crop.picture)
        read_codes = barcodes.reader(source)
        for collection, current, narrow in searched:
            own = SearchOptions(top=top, threshold=current.threshold)
            strict = SearchOptions(top=top, threshold=threshold_among(len(searched), current.threshold))
            try:
                answer = photo.answer(narrow.recognizer, current.codes.widened(strict))
                recognized = Recognized(answer, crop, decoding, current.version)
                recognized = barcodes.apply(recognized, read_codes, current.codes, narrow.recognizer, top)
                result = describe(collection, recognized)
                if criteria:
                    result = checked(result, narrow, partial(photo.answer, current.recognizer, own))
            except ModelError:
                skipped.append(collection)
            else:
                results.append(FoundByPhoto(collection=_named(collection), result=result))
    results.sort(key=lambda each: (not each.result.matched, -each.result.confidence))
    return PhotoResults(results=results, skipped=list(map(_named, skipped)))


def threshold_among(count: int, own: float | None) -> float:
    """Each collection is one more chance of a false match, so the odds that a match needs grow with them."""
    threshold = THRESHOLD if own is None else own
    return count * threshold / (1 - threshold + count * threshold)


def _named(collection: Collection) -> Named:
    return Named(id=collection.pk, name=collection.name)
