"""Says whether files may be deleted now. What is spared is found again by the hourly clean-up.

Whoever deletes removes the row first and asks here next. A backup places its hold first and reads
the rows next. So it never reads a row whose file is about to go.
"""

from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

HOLDS = "holds"
HOLD_LAPSES_AFTER = timedelta(minutes=15)
OWNER = "database-id"
FOREIGN = (
    "The stored files belong to another database, so none is deleted. Is DATABASE_URL right? "
    f"If this database is the one to keep, delete “{OWNER}” from among the files."
)


def may_delete() -> bool:
    return not is_held() and not is_foreign()


def discard(names: Iterable[str]) -> None:
    """For files of the default storage whose rows are gone."""
    if may_delete():
        for name in names:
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
