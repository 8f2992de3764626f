"""Retrains collections that have drifted, once their changes have paused. Workers call `watch` often."""

from datetime import timedelta

from django.db import transaction
from django.db.models import F, Q, Value
from django.db.models.functions import Coalesce
from django.utils import timezone

from recognition.jobs import kinds
from recognition.models import Collection, Job
from recognition.models.versions import TrainingState
from recognition.training import drift, runs, upgrades

PAUSE = timedelta(minutes=1)
LONGEST_WAIT = timedelta(minutes=30)
BUSY_KINDS = (kinds.TRAIN.name, kinds.IMPORT.name)


def watch() -> None:
    now = timezone.now()
    changed = TrainingState.objects.exclude(revision=F("collection__revision"))
    for pk, revision in changed.values_list("pk", "collection__revision"):
        TrainingState.objects.filter(pk=pk).update(
            revision=revision, changed_at=now, waiting_since=Coalesce("waiting_since", Value(now))
        )
    settled = TrainingState.objects.filter(
        Q(changed_at__lte=now - PAUSE) | Q(waiting_since__lte=now - LONGEST_WAIT), waiting_since__isnull=False
    )
    busy = Job.objects.active().filter(kind__in=BUSY_KINDS).values("collection")
    for state in settled.exclude(collection__in=busy).select_related("collection"):
        _check_drift(state)
    upgrades.start_next(BUSY_KINDS)


def is_waiting(collection: Collection) -> bool:
    """Whether it has changes that the workers have yet to check for drift."""
    checked = TrainingState.objects.filter(revision=F("collection__revision"), waiting_since=None)
    return not checked.filter(collection=collection).exists()


def _check_drift(state: TrainingState) -> None:
    collection = state.collection
    change = drift.measure(collection)
    as_seen = TrainingState.objects.filter(
        pk=state.pk, revision=state.revision, waiting_since=state.waiting_since
    )
    with transaction.atomic():
        # Of several workers, one wins this update.
        won = as_seen.update(waiting_since=None)
        if won and change and change.is_far and collection.images.searchable().exists():
            runs.start(collection, automatic=True)
