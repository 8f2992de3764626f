"""Makes a change and records how to undo it, in one transaction."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Model, QuerySet

from recognition.curation import naming, reindexing
from recognition.curation.record import Edit, UndoRecord, in_chunks, rows_of
from recognition.errors import UserError
from recognition.locks import curation_lock
from recognition.models import Collection, Image, ImageClass
from recognition.models.curation import Change
from recognition.text import clean_text

MAX_NAME = ImageClass._meta.get_field("name").max_length or 0


class Editor:
    def __init__(self, collection: Collection, user: User | None) -> None:
        self.collection, self.user, self.record = collection, user, UndoRecord()

    def set(
        self, rows: QuerySet, field: str, value: Any, ids: Iterable[int] | None = None, **provided: Any
    ) -> int:
        """Sets a field of `rows`, or of those among them with `ids`. Returns how many it changed.

        Undoing will pass over rows whose other fields no longer have the values of `provided`.
        """
        table, by_value = rows.model.__name__, defaultdict(list)
        for part in [rows] if ids is None else in_chunks(rows, ids):
            for pk, before in part.values_list("pk", field):
                if before != value:
                    by_value[before].append(pk)
        changed = [pk for group in by_value.values() for pk in group]
        for part in in_chunks(rows_of(table), changed):
            part.update(**{field: value})
        self.record.edits += [
            Edit(table=table, field=field, before=before, after=value, ids=group, provided=provided)
            for before, group in by_value.items()
        ]
        return len(changed)

    def record_labels(self, images: Iterable[Image]) -> None:
        """For images that were saved with their classes: undoing takes those off, so that new ones can go."""
        by_class = defaultdict(list)
        for image in images:
            by_class[image.image_class_id].append(image.pk)
        self.record.edits += [
            Edit(table="Image", field="image_class", before=None, after=class_id, ids=ids)
            for class_id, ids in by_class.items()
            if class_id
        ]

    def add(self, rows: Iterable[Model]) -> None:
        """Saves new rows of one table."""
        if new := list(rows):
            table = type(new[0]).__name__
            rows_of(table).bulk_create(new)
            self.record.added.setdefault(table, []).extend(row.pk for row in new)

    def remove(self, rows: QuerySet) -> None:
        """Deal first with the rows that refer to these: a cascade is not recorded."""
        self.record.removed.setdefault(rows.model.__name__, []).extend(rows.values())
        rows.delete()

    def class_named(self, name: str) -> ImageClass:
        """Makes the class if there is none."""
        name = checked_name(name)
        found = naming.find(self.collection, name)
        if found is None:
            found = ImageClass(collection=self.collection, name=name)
            self.add([found])
        return found

    def done(self, summary: str, destination: Collection | None = None) -> Change:
        self.record.boxes_left = self.record.current_boxes()
        return self.collection.changes.create(
            user=self.user,
            summary=summary,
            destination=destination,
            record=self.record.model_dump(mode="json"),
        )


@contextmanager
def editing(collection: Collection, user: User | None) -> Iterator[Editor]:
    editor = Editor(collection, user)
    with curation_lock():
        yield editor
        collection.mark_changed()
    reindexing.index_changed(collection, editor.record)


def checked_name(name: str) -> str:
    name = clean_text(name)
    if not name:
        raise UserError("A class needs a name.")
    if len(name) > MAX_NAME:
        raise UserError(f"A class's name may have at most {MAX_NAME} characters.")
    return name
