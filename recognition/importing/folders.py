"""Imports from a path on the server, for the command line and admins only."""

from pathlib import Path

from django.contrib.auth.models import User
from django.db import transaction

from recognition.importing.uploads import queue
from recognition.models import Collection, Import
from recognition.sources.options import ImportOptions, ImportRefused
from recognition.text import clean_text, is_storable


def prepare(
    collection: Collection,
    path: Path,
    options: ImportOptions,
    in_place: bool = False,
    user: User | None = None,
) -> Import:
    """An import, ready for its job. A folder once indexed in place is rescanned with the same options."""
    source = str(path.resolve())
    if not is_storable(source):
        raise ImportRefused("The path is not valid UTF-8. Rename the folder.")
    earlier = (
        Import.objects.filter(collection=collection, source=source, in_place=True)
        .exclude(finished_at=None)
        .first()
    )
    if in_place and not earlier and not path.is_dir():
        raise ImportRefused(f"There is no folder at {path}.")
    remembered = {**earlier.options, "remove_missing": False} if earlier else {}
    return Import.objects.create(
        collection=collection,
        created_by=user,
        name=clean_text(Path(source).name) or source,
        source=source,
        in_place=in_place or bool(earlier),
        options=remembered | options.model_dump(exclude_defaults=True),
    )


@transaction.atomic
def index_in_place(
    collection: Collection, user: User, folder: Path, options: ImportOptions | None = None
) -> Import:
    """Queues a scan of a folder whose files stay where they are. Calling it again is a rescan."""
    if not user.is_superuser:
        raise ImportRefused("Only an admin may index a folder on the server.")
    if not folder.is_absolute() or "\0" in str(folder):
        raise ImportRefused("Give the folder's whole path, starting with a slash.")
    import_ = prepare(collection, folder, options or ImportOptions(), in_place=True, user=user)
    queue(import_)
    return import_


def scanned_folders(collection: Collection) -> list[str]:
    scans = Import.objects.filter(collection=collection, in_place=True).exclude(finished_at=None)
    return list(scans.order_by("source").values_list("source", flat=True).distinct())
