"""What a worker clears away every hour. Each chore is safe to run at any time, on any number of workers."""

import logging
import threading
from datetime import timedelta

from django.contrib.sessions.models import Session
from django.utils import timezone

from recognition import batch_search, ratelimit
from recognition.curation import changes, trash
from recognition.importing import export, uploads
from recognition.jobs.heartbeat import repeat
from recognition.models import Worker
from recognition.searching import queries
from recognition.storage import corpus, deletion
from recognition.teams import keys
from recognition.training import damage, pruning

INTERVAL_SECONDS = 3600
DELETION_SECONDS = 60
logger = logging.getLogger(__name__)


def start(until: threading.Event) -> None:
    repeat(tidy, INTERVAL_SECONDS, until, at_once=True)
    repeat(deletion.delete_released, DELETION_SECONDS, until)


def tidy() -> None:
    if deletion.is_foreign():
        logger.error(deletion.FOREIGN)
    chores = [queries.delete_expired, _delete_old_workers_and_sessions]
    chores += [keys.delete_expired, ratelimit.delete_expired]
    chores += [batch_search.tidy, export.tidy, uploads.tidy, changes.delete_old, trash.delete_old]
    chores += [
        pruning.prune_all,
        deletion.sweep_model_folders,
        corpus.delete_unused_snapshots,
        damage.inspect_active,
    ]
    for chore in [*chores, deletion.sweep_a_part, deletion.delete_released]:
        try:
            chore()
        except Exception:
            logger.exception("A housekeeping chore failed")


def _delete_old_workers_and_sessions() -> None:
    now = timezone.now()
    Worker.objects.filter(seen_at__lt=now - timedelta(days=1)).delete()
    Session.objects.filter(expire_date__lt=now).delete()
