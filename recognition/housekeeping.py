"""What a worker clears away every hour. Each chore is safe to run at any time, on any number of workers."""

import logging
from datetime import timedelta

from django.contrib.sessions.models import Session
from django.utils import timezone

from recognition import ratelimit
from recognition.jobs import kinds
from recognition.models import Worker
from recognition.searching import queries
from recognition.teams import keys
from searchsite.celery import forget_delivered

INTERVAL_SECONDS = 3600
logger = logging.getLogger(__name__)


def tidy() -> None:
    chores = [queries.forget_expired, forget_delivered, _forget_the_departed]
    chores += [keys.forget_expired, ratelimit.forget_expired]
    for chore in chores + [kind.tidy for kind in kinds.every() if kind.tidy]:
        try:
            chore()
        except Exception:
            logger.exception("A housekeeping chore failed")


def _forget_the_departed() -> None:
    now = timezone.now()
    Worker.objects.filter(seen_at__lt=now - timedelta(days=1)).delete()
    Session.objects.filter(expire_date__lt=now).delete()
