"""Files as users gave them, untouched and named by their content."""

import hashlib
from pathlib import Path
from typing import BinaryIO, cast

from django.core.files import File
from django.core.files.storage import default_storage

from recognition.errors import UserError
from recognition.models import Image, Query

Stored = Image | Query
ROOT = "originals"


class MissingOriginal(UserError):
    pass


def content_hash(file: BinaryIO) -> str:
    file.seek(0)
    digest = hashlib.sha256()
    while block := file.read(1 << 20):
        digest.update(block)
    file.seek(0)
    return digest.hexdigest()


def original_name(digest: str) -> str:
    return f"{ROOT}/{digest[:2]}/{digest}"


def query_name(query: Query) -> str:
    return f"queries/{query.pk}"


def save(file: BinaryIO, digest: str | None = None) -> str:
    """Returns the file's content hash. Pass `digest` if it is already known."""
    digest = digest or content_hash(file)
    if not default_storage.exists(original_name(digest)):
        default_storage.save(original_name(digest), File(file))
    return digest


def open_file(stored: Stored) -> BinaryIO:
    try:
        if isinstance(stored, Query):
            return cast(BinaryIO, default_storage.open(query_name(stored)))
        if stored.source_path:
            return _open_in_place(stored)
        return cast(BinaryIO, default_storage.open(original_name(stored.content_hash)))
    except (FileNotFoundError, PermissionError) as error:
        raise MissingOriginal(f"The file of “{stored}” cannot be opened: {error.strerror}.") from error


def _open_in_place(image: Image) -> BinaryIO:
    """What is made from a file is kept under its hash, so an edited file must not pass for the old one."""
    path = Path(image.source_path)
    status = path.stat()
    file = path.open("rb")
    untouched = (status.st_size, status.st_mtime_ns) == (image.file_size, image.source_mtime_ns)
    if untouched or content_hash(file) == image.content_hash:
        return file
    file.close()
    raise MissingOriginal(f"The file of “{image}” has changed since it was imported.")
