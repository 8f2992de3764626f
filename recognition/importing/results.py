"""What became of each file, and the conflicts that are left for a person to decide."""

from collections.abc import Iterable

from django.contrib.auth.models import User
from django.db.models import Count, Exists, F, OuterRef, QuerySet

from recognition.curation import naming
from recognition.curation.editing import editing
from recognition.curation.images import set_class
from recognition.models import Collection, FileOutcome, Import, ImportFile
from recognition.models.curation import Change, MergedClass
from recognition.sources.options import ImportRefused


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


def resolve_conflict(file: ImportFile, use_new_label: bool, user: User | None = None) -> Change:
    collection = file.in_import.collection
    with editing(collection, user) as editor:
        image = file.image
        if not (image and editor.set(conflicts(collection).filter(pk=file.pk), "is_open", False)):
            raise ImportRefused("That conflict has already been settled.")
        if not use_new_label:
            return editor.done(f"Kept the label of {image}.")
        [(_, label)] = with_current_labels(collection, [file])
        image_class = editor.class_named(label)
        set_class(editor, [image.pk], image_class.pk)
        return editor.done(f"Labelled {image} “{image_class}”.")
