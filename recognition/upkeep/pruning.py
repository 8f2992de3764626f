"""Finds files that nothing refers to and nothing has released, such as those of a cancelled import."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta

from django.core.files.storage import Storage, default_storage, storages
from django.utils import timezone

from recognition.models import Image, Job, ModelVersion
from recognition.storage import features, folders, freeing, guard, originals
from recognition.storage.backend import DRAFT_PREFIX
from recognition.storage.folders import listing
from recognition.vision import IMAGE_EXTRACTORS, Extractor, Model, ModelError, descriptors

DIGITS = "0123456789abcdef"
# A draft may still be being written, and a report caches the features of queries that have no row.
GRACE = timedelta(days=1)


def prune_a_part() -> None:
    """A sixteenth of the files each hour, so that a large site is never listed all at once."""
    prune(DIGITS[int(timezone.now().timestamp()) // 3600 % len(DIGITS)])


def prune(digits: str = DIGITS) -> None:
    """Looks at the files whose hashes begin with one of `digits`."""
    if not guard.is_claimed() and Image.objects.exists():
        guard.claim()
    if guard.is_claimed() and guard.may_delete():
        for digit in digits:
            _prune_strays(digit)
        _prune_feature_variants()


def _prune_strays(digit: str) -> None:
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
    freeing.release(unused)
    derived = storages["derived"]
    for folder, suffix in freeing.derived_folders():
        for name in _files_under(derived, folder, digit):
            if name.rpartition("/")[2].removesuffix(suffix) not in in_use:
                _delete_if_old(derived, name)


def _files_under(storage: Storage, root: str, digit: str) -> Iterator[str]:
    for second in DIGITS:
        yield from folders.files_in(storage, f"{root}/{digit}{second}")


def _delete_if_old(storage: Storage, name: str) -> None:
    with suppress(FileNotFoundError):
        if storage.get_modified_time(name) < timezone.now() - GRACE:
            storage.delete(name)


def _prune_feature_variants() -> None:
    """Drops the features of extractor settings that neither the defaults nor any kept model use."""
    derived = storages["derived"]
    variants = {f"{features.ROOT}/{name}" for name in listing(derived, features.ROOT)[0]}
    spare = {folder.partition(features.RENDERED)[0] for folder in variants}
    spare.difference_update(map(features.folder_of, [*IMAGE_EXTRACTORS, *descriptors().values()]))
    if not spare or Job.objects.active().exists():
        return
    for name in ModelVersion.objects.values_list("folder", flat=True):
        spare.difference_update(map(features.folder_of, _extractors_of(name)))
        if not spare:
            return
    for folder in variants:
        if folder.partition(features.RENDERED)[0] in spare:
            folders.delete_tree(derived, folder)


def _extractors_of(folder: str) -> list[Extractor]:
    try:
        return Model.load(folders.fetch(folder)).extractors()
    except ModelError:
        return []
