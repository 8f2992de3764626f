"""Folders of model files: written in a local cache, kept in the "models" storage, mapped from the cache."""

import os
import time
import uuid
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, Storage, storages

from recognition.storage.backend import AtomicFileStorage


def new_name() -> str:
    """Names begin with their creation time, since remote storages keep none for a folder."""
    return f"{int(time.time())}-{uuid.uuid4().hex}"


def local(name: str) -> Path:
    return Path(settings.MODEL_CACHE_DIR) / name


def publish(name: str, part: str = "") -> None:
    """Puts the local folder within reach of other machines.

    While other threads are writing to it, name the `part` that is finished: a subfolder or a file.
    """
    if _is_kept_locally():
        return
    cache, kept = _cache(), storages["models"]
    for path in files_in(cache, name):
        # A part that was built again replaces its files, even those of the same size.
        if (path.split("/")[1] == part) if part else _differs(path, cache, kept):
            _copy(path, cache, kept)


def fetch(name: str) -> Path:
    if not _is_kept_locally():
        cache, kept = _cache(), storages["models"]
        for path in files_in(kept, name):
            if _differs(path, kept, cache):
                _copy(path, kept, cache)
    return local(name)


def size(name: str) -> int:
    return sum(path.stat().st_size for path in local(name).rglob("*") if path.is_file())


def stamp(name: str) -> int:
    """Differs once a file of the local folder has been written to or removed. Far cheaper than a checksum."""
    return hash(frozenset(_file_stats(str(local(name)))))


def _file_stats(folder: str) -> Iterator[tuple[str, int, int]]:
    with suppress(FileNotFoundError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir():
                yield from _file_stats(entry.path)
            else:
                yield entry.path, entry.stat().st_size, entry.stat().st_mtime_ns


def older_than(age: timedelta) -> set[str]:
    names = {name for storage in (storages["models"], _cache()) for name in listing(storage, "")[0]}
    times = {name: name.partition("-")[0] for name in names}
    limit = time.time() - age.total_seconds()
    return {name for name, created in times.items() if created.isdecimal() and int(created) <= limit}


def listing(storage: Storage, folder: str) -> tuple[list[str], list[str]]:
    """Its folders and its files. A folder that was never written to is empty."""
    try:
        return storage.listdir(folder)
    except FileNotFoundError:
        return [], []


def _cache() -> Storage:
    return AtomicFileStorage(location=settings.MODEL_CACHE_DIR)


def files_in(storage: Storage, folder: str) -> Iterator[str]:
    folders, files = listing(storage, folder)
    for inner in folders:
        yield from files_in(storage, f"{folder}/{inner}")
    yield from (f"{folder}/{file}" for file in files)


def _is_kept_locally() -> bool:
    kept = storages["models"]
    return isinstance(kept, FileSystemStorage) and Path(kept.location) == Path(settings.MODEL_CACHE_DIR)


def _differs(path: str, source: Storage, target: Storage) -> bool:
    return not target.exists(path) or target.size(path) != source.size(path)


def _copy(path: str, source: Storage, target: Storage) -> None:
    with source.open(path) as file:
        target.save(path, File(file))
