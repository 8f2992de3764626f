"""Checks the database by itself."""

from collections.abc import Iterator
from functools import partial

from django.db import IntegrityError, connection
from django.db.models import F, QuerySet

from recognition.locks import taking_turn
from recognition.models import Box, Image, ImageClass
from recognition.storage import deletion
from recognition.system import database
from recognition.text import counted
from recognition.upkeep.findings import Finding

RESTORE = "Restore a backup."


def unusable() -> Finding | None:
    """A fault that would make the other checks wrong, and their repairs harmful."""
    if damage := database.damage():
        return Finding(f"The database file is damaged: {damage}", RESTORE)
    if deletion.is_foreign():
        return Finding("The database and the files are not of one site.", deletion.FOREIGN)
    return None


def findings() -> Iterator[Finding]:
    # PostgreSQL never lets a reference break. SQLite does, when edited with another program.
    if connection.vendor == "sqlite":
        try:
            connection.check_constraints()
        except IntegrityError as error:
            yield Finding(str(error), "Delete that row, or restore a backup.")
    for model, owner in ((Image, "collection"), (Box, "image__collection")):
        misplaced = model.objects.exclude(image_class=None).exclude(image_class__collection=F(owner))
        if count := misplaced.count():
            yield Finding(
                f"{counted(count, model.__name__.lower())} with a class of another collection.",
                "Gives each the class of that name in its own collection.",
                partial(_reassign, misplaced, owner),
            )


def _reassign(misplaced: QuerySet, owner: str) -> None:
    with taking_turn():
        for collection_id, name in set(misplaced.values_list(owner, "image_class__name")):
            own, _ = ImageClass.objects.get_or_create(collection_id=collection_id, name=name)
            misplaced.filter(**{owner: collection_id}, image_class__name=name).update(image_class=own)
            own.collection.mark_changed()
