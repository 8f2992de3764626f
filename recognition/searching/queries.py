"""Searches whose picture is kept for a while, so that a page can show it and search it again."""

from datetime import timedelta
from typing import Any, BinaryIO

from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.storage import default_storage
from django.db.models import QuerySet
from django.utils import timezone

from recognition.models import Collection, Image, Query
from recognition.models.results import Area, as_area
from recognition.searching import concurrency, matched_detail, recognizers
from recognition.searching.area import Crop
from recognition.searching.filters import ANYTHING, Criteria
from recognition.searching.search import search
from recognition.storage import deletion, folders, originals, previews
from recognition.vision import SearchOptions


def create(
    collection: Collection,
    user: User | None,
    file: BinaryIO,
    name: str = "",
    options: SearchOptions | None = None,
    area: Area | None = None,
    criteria: Criteria = ANYTHING,
) -> Query:
    """A picture that cannot be read is not kept."""
    query = Query(collection=collection, user=user, name=name)
    return _search_and_save(query, file, options, area, criteria)


def create_similar(image: Image, user: User | None, options: SearchOptions | None = None) -> Query:
    """Searches with a stored image, which is itself left out of the result.

    Its preview stands in for it: that is small, and is there while a share is not mounted.
    """
    query = Query(collection=image.collection, user=user, name=image.name, similar_to=image)
    with previews.open_preview(image, previews.PREVIEW) as file:
        return _search_and_save(query, file, options, None, ANYTHING)


def repeat(
    query: Query,
    options: SearchOptions | None = None,
    area: Area | None = None,
    criteria: Criteria = ANYTHING,
) -> Query:
    with originals.open_file(query) as file:
        _search(query, file, options, area, criteria)
    query.save(update_fields=["answer", "options", "area"])
    return query


def create_for_area(
    query: Query, options: SearchOptions, area: Area | None, criteria: Criteria = ANYTHING
) -> Query:
    """Another part of the photo, or the whole, is a search of its own: `query` keeps its result.

    One that was made already is given as it is.
    """
    for earlier in query.of_same_photo().defer("answer"):
        if earlier.area == (area and list(area)) and earlier.options == stored_options(options, criteria):
            return earlier
    return _create_like(query, options, area, criteria)


def create_again(query: Query) -> Query:
    """The same search, of the collection as it is now. `query` keeps its result."""
    return _create_like(query, _options_of(query), as_area(query.area), _criteria_of(query))


def refresh(query: Query) -> Query:
    """Replaces its result with today's."""
    return repeat(query, _options_of(query), as_area(query.area), _criteria_of(query))


def refresh_whole(part: Query) -> Query:
    """Today's result for the photo that `part` is of."""
    whole = part.of_whole_photo()
    return refresh(whole) if whole else _create_like(part, _options_of(part), None, _criteria_of(part))


def save(query: Query, file: BinaryIO) -> Query:
    """Keeps a new query that has its result, and its picture."""
    query.content_hash = originals.content_hash(file)
    default_storage.save(originals.query_name(query), File(file))
    query.save(force_insert=True)
    return query


def matched_points(query: Query, image: Image) -> dict[str, Any]:
    """Pairs of points, each as fractions of the width and height of its own whole picture."""
    recognizer = recognizers.current(query.collection).recognizer
    with concurrency.slot(), originals.open_file(query) as file:
        crop = Crop.read(file, query.area)
        points = recognizer.matched_points(crop.picture, image.pk)
    asked, stored = crop.fractions(points.query), points.stored.astype(float)
    return {
        "query": asked.round(4).tolist(),
        "stored": stored.round(4).tolist(),
        "detail": matched_detail.outline(asked, stored, query.area) if points.verified else [],
        "verified": bool(points.verified),
    }


def delete(queries: QuerySet[Query]) -> int:
    """Deletes searches with their pictures, and withdraws what they offered. Returns how many."""
    deleted = list(queries.only("pk"))
    queries.delete()
    suffixes = ("", *(f".{side}.jpg" for side in (previews.THUMBNAIL, previews.PREVIEW, previews.ZOOMED)))
    deletion.discard(originals.query_name(query) + suffix for query in deleted for suffix in suffixes)
    return len(deleted)


def delete_expired() -> None:
    """Also removes the pictures of queries that went with their user or collection."""
    now = timezone.now()
    Query.objects.filter(expires_at__lte=now).delete()
    files = folders.listing(default_storage, "queries")[1]
    kept = {str(pk) for pk in Query.objects.values_list("pk", flat=True)}
    unused = (f"queries/{file}" for file in files if file.partition(".")[0] not in kept)
    # A picture is saved just before its row.
    settled = now - timedelta(minutes=10)
    deletion.discard(name for name in unused if default_storage.get_modified_time(name) < settled)


def stored_options(options: SearchOptions | None, criteria: Criteria = ANYTHING) -> dict[str, Any]:
    stored = options.model_dump(mode="json", exclude_defaults=True) if options else {}
    return stored | ({"q": criteria.text, "filters": list(criteria.filters)} if criteria else {})


def _options_of(query: Query) -> SearchOptions:
    return SearchOptions(
        **{key: query.options[key] for key in query.options.keys() & SearchOptions.model_fields}
    )


def _criteria_of(query: Query) -> Criteria:
    return Criteria.of(query.options.get("q", ""), query.options.get("filters", ()))


def _create_like(query: Query, options: SearchOptions, area: Area | None, criteria: Criteria) -> Query:
    new = Query(collection=query.collection, user=query.user, name=query.name, similar_to=query.similar_to)
    with originals.open_file(query) as file:
        return _search_and_save(new, file, options, area, criteria)


def _search_and_save(
    query: Query, file: BinaryIO, options: SearchOptions | None, area: Area | None, criteria: Criteria
) -> Query:
    _search(query, file, options, area, criteria)
    return save(query, file)


def _search(
    query: Query, file: BinaryIO, options: SearchOptions | None, area: Area | None, criteria: Criteria
) -> None:
    query.result = search(
        query.collection, file, options, area, maps=True, without_image=query.similar_to_id, criteria=criteria
    )
    query.options = stored_options(options, criteria)
