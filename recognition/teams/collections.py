"""Deleting a whole collection."""

from recognition.curation import trash
from recognition.errors import UserError
from recognition.locks import collection_lock
from recognition.models import Collection


def delete(collection: Collection, typed_name: str) -> None:
    """Its jobs stop, and housekeeping frees its files. A folder that was indexed in place is not touched."""
    if typed_name.split() != collection.name.split():
        raise UserError(f"Nothing was deleted. To confirm, give the name exactly: “{collection}”.")
    # Holds off its workers, whose new rows would make the deletion fail.
    with collection_lock(collection.pk):
        trash.release(collection.images.all())
        collection.delete()
