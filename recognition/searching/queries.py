"""Searches whose picture is kept for a while, so that a page can show it and search it again."""

from datetime import timedelta
from typing import Any, BinaryIO

from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.storage import default_storage
from django.utils import timezone

from recognition.models import Collection, Image, Query
from recognition.searching import recognizers
from recognition.searching.area import Area, Part
from recognition.searching.search import search
from recognition.storage import folders, originals
from recognition.vision.settings import SearchOptions


def ask(
    collection: Collection,
    user: User | None,
    file: BinaryIO,
    name: str = "",
    options: SearchOptions | None = None,
    area: Area | None = None,
) -> Query:
    """A picture that cannot be read is not kept."""
    query = Query(collection=collection, user=user, name=name)
    _answer(query, file, options, area)
    query.content_hash = originals.content_hash(file)
    default_storage.save(originals.query_name(query), File(file))
    query.save(force_insert=True)
    return query


def ask_again(query: Query, options: SearchOptions | None = None, area: Area | None = None) -> Query:
    with originals.open_file(query) as file:
        _answer(query, file, options, area)
    query.save(update_fields=["answer", "options", "area"])
    return query


def matched_points(query: Query, image: Image) -> dict[str, Any]:
    """Pairs of points, each as shares of the width and height of its own whole picture."""
    recognizer = recognizers.current(query.collection).recognizer
    with originals.open_file(query) as file:
        part = Part.read(file, query.area)
    points = recognizer.matched_points(part.picture, image.pk)
    return {
        "query": part.shares(points.query).round(4).tolist(),
        "stored": points.stored.astype(float).round(4).tolist(),
        "verified": bool(points.verified),
    }


def forget_expired() -> None:
    """Also removes the pictures of queries that went with their user or collection."""
    now = timezone.now()
    Query.objects.filter(expires_at__lte=now).delete()
    files = folders.listing(default_storage, "queries")[1]
    kept = {str(pk) for pk in Query.objects.values_list("pk", flat=True)}
    for name in (f"queries/{file}" for file in files if file.partition(".")[0] not in kept):
        # A picture is saved just before its row.
        if default_storage.get_modified_time(name) < now - timedelta(minutes=10):
            default_storage.delete(name)


def _answer(query: Query, file: BinaryIO, options: SearchOptions | None, area: Area | None) -> None:
    query.answer = search(query.collection, file, options, area, maps=True)
    query.width, query.height = query.answer["size"]
    query.options = options.model_dump(mode="json", exclude_defaults=True) if options else {}
    query.area = query.answer["area"]
