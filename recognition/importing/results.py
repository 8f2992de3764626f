"""What became of each file, and the conflicts that are left for a person to decide."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db.models import Count, Exists, F, OuterRef, QuerySet

from recognition.curation import naming
from recognition.curation.editing import editing
from recognition.curation.images import set_class
from recognition.curation.record import in_chunks
from recognition.models import Collection, FileOutcome, Import, ImportFile
from recognition.models.curation import Change, MergedClass
from recognition.sources.options import ImportRefused
from recognition.text import counted


class ConflictKind(NamedTuple):
    held: str
    label: str
    pictures: int


def summary(import_: Import) -> dict[str, int]:
    """The number of files with each outcome that occurred, in the order of `FileOutcome`."""
    counts = dict(import_.files.order_by().values_list("outcome").annotate(Count("pk")))
    return {outcome: counts[outcome] for outcome in FileOutcome.values if outcome in counts}


def conflicts(collection: Collection) -> QuerySet[ImportFile]:
    """Pictures that came again under another class: `image` has the one, `label` names the other."""
    waiting = ImportFile.objects.filter(in_import__collection=collection, is_open=True, image__isnull=False)
    merged = MergedClass.objects.filter(former_id=OuterRef("class_id"), into=OuterRef("image__image_class"))
    return (
        waiting.filter(~Exists(merged), image__trashed_at=None)
        .exclude(image__image_class__name=F("label"))
        .exclude(class_id__isnull=False, image__image_class=F("class_id"))
        .select_related("image__image_class")
    )


def with_current_labels(collection: Collection, files: Iterable[ImportFile]) -> list[tuple[ImportFile, str]]:
    """Each conflict, with what the class that it came under is called today."""
    files = list(files)
    classes = naming.current_classes(collection, (file.class_id for file in files))
    return [(file, classes[file.class_id].name if file.class_id in classes else file.label) for file in files]


def conflict_kinds(collection: Collection) -> list[ConflictKind]:
    """The commonest pairs of a class held and a class brought, where a pair has several pictures."""
    pairs = conflicts(collection).order_by().values_list("image__image_class__name", "label")
    commonest = pairs.annotate(count=Count("pk")).filter(count__gt=1).order_by("-count", "label")
    return [ConflictKind(held or "", label, count) for held, label, count in commonest[:10]]


def resolve_conflict(file: ImportFile, use_new_label: bool, user: User | None = None) -> Change:
    return resolve_conflicts(file.in_import.collection, [file.pk], use_new_label, user)


def resolve_conflicts(
    collection: Collection, file_ids: Iterable[int], use_new_label: bool, user: User | None = None
) -> Change:
    """As one change. A picture that came under several new labels takes the latest."""
    with editing(collection, user) as editor:
        files = [file for part in in_chunks(conflicts(collection), file_ids) for file in part]
        if not editor.set(ImportFile.objects.all(), "is_open", False, [file.pk for file in files]):
            raise ImportRefused("That conflict has already been settled.")
        labels = {file.image: label for file, label in with_current_labels(collection, files) if file.image}
        pictures = next(iter(labels)) if len(labels) == 1 else counted(len(labels), "picture")
        if not use_new_label:
            return editor.done(f"Kept the label of {pictures}.")
        by_class = defaultdict(list)
        for image, label in labels.items():
            by_class[label].append(image.pk)
        for label, ids in by_class.items():
            image_class = editor.class_named(label)
            set_class(editor, ids, image_class.pk)
        return editor.done(
            f"Labelled {pictures} “{image_class}”." if len(by_class) == 1 else f"Relabelled {pictures}."
        )
