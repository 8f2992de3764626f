"""What became of each file, and the conflicts that are left for a person to decide."""

from django.db import transaction
from django.db.models import Count, F, QuerySet

from recognition.models import Collection, Import, ImportFile


def summary(run: Import) -> dict[str, int]:
    """The number of files with each outcome that occurred, in the order of `ImportFile.Outcome`."""
    counts = dict(run.files.order_by().values_list("outcome").annotate(Count("pk")))
    return {outcome: counts[outcome] for outcome in ImportFile.Outcome.values if outcome in counts}


def conflicts(collection: Collection) -> QuerySet[ImportFile]:
    """Pictures that came again under another class: `image` has the one, `label` names the other."""
    waiting = ImportFile.objects.filter(run__collection=collection, is_open=True, image__isnull=False)
    return (
        waiting.filter(image__trashed_at=None)
        .exclude(image__image_class__name=F("label"))
        .select_related("image__image_class")
    )


@transaction.atomic
def resolve_conflict(file: ImportFile, use_new_label: bool) -> None:
    was_open = ImportFile.objects.filter(pk=file.pk, is_open=True).update(is_open=False)
    file.is_open = False
    if not (was_open and use_new_label and (image := file.image)):
        return
    new_class, _ = image.collection.classes.get_or_create(name=file.label)
    image.boxes.filter(image_class=image.image_class).update(image_class=new_class)
    image.image_class = new_class
    image.save(update_fields=["image_class"])
    image.collection.mark_changed()
