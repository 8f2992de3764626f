"""Deleting a whole collection."""

from django.db import transaction

from recognition.curation import trash
from recognition.models import Collection
from recognition.teams.errors import TeamError


@transaction.atomic
def delete(collection: Collection, typed_name: str) -> None:
    """Its jobs stop, and housekeeping frees its files. A folder that was indexed in place is not touched."""
    if typed_name.split() != collection.name.split():
        raise TeamError(f"Nothing was deleted. To confirm, give the name exactly: “{collection}”.")
    trash.release(collection.images.all())
    collection.delete()
