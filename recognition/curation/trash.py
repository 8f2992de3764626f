"""Deleting for good."""

from django.db.models import QuerySet

from recognition.curation.editing import taking_turn
from recognition.curation.errors import CurationError
from recognition.curation.record import batches
from recognition.models import Collection, Image, Job
from recognition.models.curation import ReleasedFile
from recognition.storage import freeing

FREED_AT_ONCE = 100


def empty(collection: Collection) -> int:
    """Cannot be undone. Returns how many images were deleted."""
    with taking_turn():
        if collection.jobs.active().exists():
            raise CurationError("A job is using this collection's images. Empty the trash when it has ended.")
        ids = list(collection.images.exclude(trashed_at=None).values_list("pk", flat=True))
        for part in batches(Image.objects.only("pk"), ids):
            release(part)
            part.delete()
    return len(ids)


def release(images: QuerySet[Image]) -> None:
    """Call before deleting images, so that their files are freed later."""
    files = (ReleasedFile(digest) for digest in set(images.values_list("content_hash", flat=True)))
    ReleasedFile.objects.bulk_create(files, ignore_conflicts=True)


def free_files() -> None:
    """Waits while any import runs, since that stores a file before the row that refers to it."""
    while True:
        with taking_turn():
            digests = list(ReleasedFile.objects.values_list("pk", flat=True)[:FREED_AT_ONCE])
            if not digests or Job.objects.active().filter(kind="import_files").exists():
                return
            in_use = Image.objects.filter(content_hash__in=digests).values_list("content_hash", flat=True)
            freeing.delete_files(set(digests).difference(in_use))
            ReleasedFile.objects.filter(pk__in=digests).delete()
