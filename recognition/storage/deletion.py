"""Deletes stored files that no row refers to. A file that was indexed in place is never touched.

Whoever deletes removes the row first and asks `may_delete` next. A backup places its hold first and reads
the rows next. So it never reads a row whose file is about to go. What is spared, the hourly sweeps find.
"""

import re
import shutil
import threading
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.core.files.base import ContentFile
from django.core.files.storage import Storage, default_storage, storages
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from recognition import vision
from recognition.jobs import kinds
from recognition.jobs.heartbeat import repeat
from recognition.locks import curation_lock
from recognition.models import Image, IndexSegment, Job, ModelVersion
from recognition.models.curation import ReleasedFile
from recognition.storage import folders, originals
from recognition.storage.backend import DRAFT_PREFIX
from recognition.storage.folders import listing

HOLDS = "holds"
HOLD_RENEWED_SECONDS = 60
HOLD_LAPSES_AFTER = timedelta(minutes=15)
OWNER = "database-id"
FOREIGN = (
    "The stored files belong to another database, so none is deleted. Is DATABASE_URL right? "
    f"If this database is the one to keep, delete “{OWNER}” from among the files."
)
DERIVED_SUFFIXES = {"previews": ".jpg", "features": ""}
BATCH_SIZE = 100
HEX_DIGITS = "0123456789abcdef"
SWEEP_SECONDS = 3600
# A draft may still be being written, and a report caches the features of queries that have no row.
FILE_GRACE = timedelta(days=1)
# A model's folder is written before it is published, and before its row.
FOLDER_GRACE = timedelta(hours=12)


def may_delete() -> bool:
    return not is_held() and not is_foreign()


@contextmanager
def holding_files() -> Iterator[None]:
    """The hold of a process that was killed lapses by itself. A full or read-only disk is read unheld."""
    name, over = f"{HOLDS}/{uuid.uuid4().hex}", threading.Event()

    def renew() -> None:
        with suppress(OSError):
            default_storage.save(name, ContentFile(b""))

    renew()
    repeat(renew, HOLD_RENEWED_SECONDS, until=over)
    try:
        yield
    finally:
        over.set()
        with suppress(OSError):
            default_storage.delete(name)


def is_held() -> bool:
    with suppress(FileNotFoundError):
        return any(_is_alive(f"{HOLDS}/{name}") for name in default_storage.listdir(HOLDS)[1])
    return False


def is_foreign() -> bool:
    """To a site that was started on the wrong database, every file looks unused."""
    if not is_claimed():
        return False
    with default_storage.open(OWNER) as file:
        return file.read() != _database_id()


def is_claimed() -> bool:
    return default_storage.exists(OWNER)


def claim() -> None:
    default_storage.save(OWNER, ContentFile(_database_id()))


def _database_id() -> bytes:
    """The moment at which it was made, which a copy or an SQL dump keeps."""
    return f"{MigrationRecorder.Migration.objects.earliest('applied').applied:%Y%m%d%H%M%S%f}".encode()


def _is_alive(hold: str) -> bool:
    with suppress(FileNotFoundError):
        if default_storage.get_modified_time(hold) > timezone.now() - HOLD_LAPSES_AFTER:
            return True
        default_storage.delete(hold)
    return False


def discard(names: Iterable[str]) -> None:
    """For files of the default storage whose rows are gone."""
    if may_delete():
        for name in names:
            default_storage.delete(name)


def delete_model_folder(name: str) -> None:
    if may_delete():
        delete_tree(storages["models"], name)
        shutil.rmtree(folders.local(name), ignore_errors=True)


def delete_tree(storage: Storage, folder: str) -> None:
    inner, files = listing(storage, folder)
    for name in inner:
        delete_tree(storage, f"{folder}/{name}")
    for name in files:
        storage.delete(f"{folder}/{name}")
    with suppress(OSError):  # a late file may have landed; the next sweep takes it
        storage.delete(folder)


def release(digests: Iterable[str]) -> None:
    """Has these files deleted later, unless an image refers to them by then."""
    ReleasedFile.objects.bulk_create(map(ReleasedFile, set(digests)), batch_size=1000, ignore_conflicts=True)


def delete_released() -> None:
    """Code that stores an original and then its row holds the curation lock for both, or is an import."""
    while ReleasedFile.objects.exists():
        with curation_lock():
            if Job.objects.active().filter(kind=kinds.IMPORT.name).exists() or not may_delete():
                return
            digests = list(ReleasedFile.objects.values_list("pk", flat=True)[:BATCH_SIZE])
            in_use = Image.objects.filter(content_hash__in=digests).values_list("content_hash", flat=True)
            unused = set(digests).difference(in_use)
            for digest in unused:
                default_storage.delete(originals.original_name(digest))
            ReleasedFile.objects.filter(pk__in=digests).delete()
        # These can be made again, so others need not wait for them.
        _delete_derived(unused)


def wait_for_deletions() -> None:
    """An import calls this first: a batch that began before its job did may be deleting the same bytes."""
    with curation_lock():
        pass


def _derived_folders() -> list[tuple[str, str]]:
    """Each folder of the derived storage that holds files by content hash, with their suffix."""
    return [
        (f"{root}/{folder}", suffix)
        for root, suffix in DERIVED_SUFFIXES.items()
        for folder in listing(storages["derived"], root)[0]
    ]


def _delete_derived(digests: set[str]) -> None:
    derived = storages["derived"]
    for folder, suffix in _derived_folders():
        for digest in digests:
            derived.delete(f"{folder}/{digest[:2]}/{digest}{suffix}")
    for digest in digests:
        derived.delete(f"quarantine/{digest}")


def sweep_a_part() -> None:
    """A sixteenth of the files each hour, so that a large site is never listed all at once."""
    sweep(HEX_DIGITS[int(timezone.now().timestamp()) // 3600 % len(HEX_DIGITS)])


def sweep(digits: str = HEX_DIGITS) -> None:
    """Finds orphans, such as a cancelled import's files, whose hashes begin with one of `digits`."""
    if not is_claimed() and Image.objects.exists():
        claim()
    if is_claimed() and may_delete():
        for digit in digits:
            _sweep_orphans(digit)
        _sweep_feature_variants()


def _sweep_orphans(digit: str) -> None:
    images = Image.objects.filter(content_hash__range=(digit.ljust(64, "0"), digit.ljust(64, "f")))
    in_use = set(images.values_list("content_hash", flat=True))
    unused = set()
    for name in _files_under(default_storage, originals.ROOT, digit):
        digest = name.rpartition("/")[2]
        if digest.startswith(DRAFT_PREFIX):
            _delete_if_old(default_storage, name)
        elif digest not in in_use and re.fullmatch("[0-9a-f]{64}", digest):
            unused.add(digest)
    # Only released: an import may be about to write the row.
    release(unused)
    derived = storages["derived"]
    for folder, suffix in _derived_folders():
        for name in _files_under(derived, folder, digit):
            if name.rpartition("/")[2].removesuffix(suffix) not in in_use:
                _delete_if_old(derived, name)


def _files_under(storage: Storage, root: str, digit: str) -> Iterator[str]:
    for second in HEX_DIGITS:
        yield from folders.files_in(storage, f"{root}/{digit}{second}")


def _delete_if_old(storage: Storage, name: str) -> None:
    with suppress(FileNotFoundError):
        if storage.get_modified_time(name) < timezone.now() - FILE_GRACE:
            storage.delete(name)


def _sweep_feature_variants() -> None:
    """Drops the features of extractor settings that neither the defaults nor any kept model use."""
    # Imported late: it loads Numba, which most callers of this module do not need.
    from recognition.storage import features

    derived = storages["derived"]
    variants = {f"{features.ROOT}/{name}" for name in listing(derived, features.ROOT)[0]}
    spare = {folder.partition(features.RENDERED)[0] for folder in variants}
    usual = [*vision.IMAGE_EXTRACTORS, *vision.PATCH_EXTRACTORS, *vision.descriptors().values()]
    spare.difference_update(map(features.folder_of, usual))
    if not spare or Job.objects.active().exists():
        return
    for name in ModelVersion.objects.values_list("folder", flat=True):
        spare.difference_update(map(features.folder_of, _extractors_of(name)))
        if not spare:
            return
    for folder in variants:
        if folder.partition(features.RENDERED)[0] in spare:
            delete_tree(derived, folder)


def _extractors_of(folder: str) -> list[vision.Extractor]:
    try:
        return vision.Model.load(folders.fetch(folder)).extractors()
    except vision.ModelError:
        return []


def sweep_model_folders() -> None:
    """Deletes what failed trainings and merged segments leave."""
    old = folders.older_than(FOLDER_GRACE)
    # Jobs are read before versions, so that a training which ends in between is seen as one or the other.
    kept = folders_in_training()
    for model in (ModelVersion, IndexSegment):
        kept.update(model.objects.values_list("folder", flat=True))
    for name in old - kept:
        delete_model_folder(name)


def folders_in_training() -> set[str]:
    return {kinds.TRAIN.result_of(job).folder for job in Job.objects.active().filter(kind=kinds.TRAIN.name)}


def sweep_model_cache() -> None:
    """With a bucket, each machine caches models, and the one that deletes a model reaches no other cache."""
    for name in folders.older_than(FOLDER_GRACE).difference(listing(storages["models"], "")[0]):
        shutil.rmtree(folders.local(name), ignore_errors=True)
