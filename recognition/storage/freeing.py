"""Removes originals with all that was made from them. A file that was indexed in place is never touched."""

from collections.abc import Iterable

from django.core.files.storage import default_storage, storages

from recognition.locks import taking_turn
from recognition.models import Image, Job
from recognition.models.curation import ReleasedFile
from recognition.storage import guard
from recognition.storage.folders import listing
from recognition.storage.originals import original_name

DERIVED_SUFFIXES = {"previews": ".jpg", "features": ""}
FREED_AT_ONCE = 100


def release(digests: Iterable[str]) -> None:
    """Has these files freed later, unless an image refers to them by then."""
    ReleasedFile.objects.bulk_create(map(ReleasedFile, set(digests)), batch_size=1000, ignore_conflicts=True)


def free_released() -> None:
    """Code that stores an original, and then its row, does both in one turn, or else is an import."""
    while ReleasedFile.objects.exists():
        with taking_turn():
            if Job.objects.active().filter(kind="import_files").exists() or not guard.may_delete():
                return
            digests = list(ReleasedFile.objects.values_list("pk", flat=True)[:FREED_AT_ONCE])
            in_use = Image.objects.filter(content_hash__in=digests).values_list("content_hash", flat=True)
            unused = set(digests).difference(in_use)
            for digest in unused:
                default_storage.delete(original_name(digest))
            ReleasedFile.objects.filter(pk__in=digests).delete()
        # These can be made again, so others need not wait for them.
        _delete_derived(unused)


def let_freeing_end() -> None:
    """An import calls this first: a batch that began before its job did may be deleting the same bytes."""
    with taking_turn():
        pass


def derived_folders() -> list[tuple[str, str]]:
    """Each folder of the derived storage that holds files by content hash, with their suffix."""
    return [
        (f"{root}/{folder}", suffix)
        for root, suffix in DERIVED_SUFFIXES.items()
        for folder in listing(storages["derived"], root)[0]
    ]


def _delete_derived(digests: set[str]) -> None:
    derived = storages["derived"]
    for folder, suffix in derived_folders():
        for digest in digests:
            derived.delete(f"{folder}/{digest[:2]}/{digest}{suffix}")
    for digest in digests:
        derived.delete(f"quarantine/{digest}")
