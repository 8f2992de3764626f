"""What a worker does besides running steps, and how the site knows that one is alive."""

from collections.abc import Sequence

from django.conf import settings
from django.utils import timezone

from recognition.jobs import recovery
from recognition.jobs.heartbeat import repeat, stale_before
from recognition.jobs.kinds import Queue
from recognition.jobs.work import shutting_down
from recognition.models import Worker


def missing_queues() -> list[str]:
    """The queues that no living worker serves."""
    served = set(Worker.objects.filter(seen_at__gte=stale_before()).values_list("queue", flat=True))
    return [queue.value for queue in Queue if queue not in served]


def report_for_duty(name: str, queues: Sequence[str]) -> None:
    def look_around(at_once: bool = False) -> None:
        for queue in queues:
            Worker.objects.update_or_create(name=name, queue=queue, defaults={"seen_at": timezone.now()})
            recovery.resend(queue, at_once)
        recovery.recover()

    look_around(at_once=True)
    repeat(look_around, settings.JOB_HEARTBEAT_SECONDS, until=shutting_down)


def leave(name: str) -> None:
    Worker.objects.filter(name=name).delete()
