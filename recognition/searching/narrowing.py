"""Words and filters on a search with a photo. They apply before ranking."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from recognition.errors import UserError
from recognition.models import Collection
from recognition.models.results import NO_MATCH_MESSAGES, SearchResult
from recognition.searching.filters import Criteria
from recognition.searching.listing import Listing
from recognition.searching.recognizers import Current
from recognition.searching.words import Words
from recognition.vision import Answer


class NothingLeft(UserError):
    pass


def narrowed(
    current: Current, collection: Collection, criteria: Criteria, words: Words | None = None
) -> Current:
    """As if the collection had only the images that fit, and its background."""
    if not criteria:
        return current
    listing = Listing(collection, criteria, words=words)
    if not len(candidates := listing.photo_candidates()):
        raise NothingLeft(
            "No image fits those words and filters, so the photo has nothing to be compared with."
        )
    table, recognizer = listing.table, current.recognizer
    kept = np.append(candidates, table.image_ids[table.class_ids == recognizer.background_class])
    return replace(current, recognizer=recognizer.without(~np.isin(recognizer.index_view.image_ids, kept)))


def checked(result: SearchResult, narrow: Current, unfiltered: Callable[[], Answer]) -> SearchResult:
    """Takes a match back if the whole collection has a better one, which was filtered out.

    Its look-alike has no rival left, and would otherwise be a sure, wrong answer.
    """
    if not result.matched or result.decided_by == "barcode":
        return result
    answer, view = unfiltered(), narrow.recognizer.index_view
    if classes := answer.candidates or ([answer.match_class] if answer.match_class else []):
        is_kept = result.match_class_id in classes
    else:
        is_kept = answer.match_image is None or answer.match_image in view.image_ids[view.live_rows]
    if is_kept:
        return result
    return result.model_copy(
        update=dict.fromkeys(("match", "match_class_id", "match_image"))
        | {"matched": False, "reason": "filtered", "message": NO_MATCH_MESSAGES["filtered"], "regions": []}
        | {"match_title": ""}
    )
