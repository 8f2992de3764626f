"""With a bucket, each machine keeps its own copies of the models that it has used."""

import shutil
from datetime import timedelta

from django.core.files.storage import storages

from recognition.storage import folders

# A folder is written here before it is published.
GRACE = timedelta(hours=12)
INTERVAL_SECONDS = 3600


def drop_deleted() -> None:
    """The machine that deletes a model can reach no other's copy of it."""
    for name in folders.older_than(GRACE).difference(folders.listing(storages["models"], "")[0]):
        shutil.rmtree(folders.local(name), ignore_errors=True)
