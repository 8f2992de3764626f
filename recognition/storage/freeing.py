"""Removes originals with all that was made from them. A file that was indexed in place is never touched."""

from collections.abc import Iterable

from django.core.files.storage import default_storage, storages

from recognition.storage.folders import listing
from recognition.storage.originals import original_name

DERIVED_SUFFIXES = {"previews": ".jpg", "features": ""}


def delete_files(digests: Iterable[str]) -> None:
    derived = storages["derived"]
    kinds = [
        (f"{root}/{folder}", suffix)
        for root, suffix in DERIVED_SUFFIXES.items()
        for folder in listing(derived, root)[0]
    ]
    for digest in digests:
        default_storage.delete(original_name(digest))
        for folder, suffix in kinds:
            derived.delete(f"{folder}/{digest[:2]}/{digest}{suffix}")
