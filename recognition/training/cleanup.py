"""Hourly: prunes versions, frees what failed runs and merged segments leave, and checks the models."""

from datetime import timedelta

from django.core.files.storage import storages

from recognition.jobs import kinds
from recognition.models import Collection, IndexSegment, Job, ModelVersion
from recognition.storage import folders
from recognition.training import damage, pruning, snapshot

# A segment's folder is written before its row.
GRACE = timedelta(hours=12)


def tidy() -> None:
    for collection in Collection.objects.all():
        pruning.prune(collection)
    _delete_strays()
    damage.inspect_active()


def _delete_strays() -> None:
    old = folders.older_than(GRACE)
    snapshots = set(folders.listing(storages["derived"], snapshot.FOLDER)[1])
    # Runs are read before versions, so that one which ends in between is seen as one or the other.
    running = {
        kinds.TRAIN.result_of(job).folder for job in Job.objects.active().filter(kind=kinds.TRAIN.name)
    }
    kept = {
        *ModelVersion.objects.values_list("folder", flat=True),
        *IndexSegment.objects.values_list("folder", flat=True),
    }
    for name in old - running - kept:
        folders.delete(name)
    for name in snapshots - running:
        snapshot.delete(name)
