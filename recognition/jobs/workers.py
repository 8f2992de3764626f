"""Which workers are alive, and recovery from killed workers, killed commands and lost messages."""

from collections.abc import Sequence

from django.conf import settings
from django.db.models import Q, QuerySet
from django.utils import timezone

from recognition.jobs import schedule
from recognition.jobs.heartbeat import repeat, stale_before
from recognition.jobs.kinds import Queue
from recognition.jobs.work import log, shutting_down
from recognition.models import Job, Step, Worker

State = Job.State
MAX_ATTEMPTS = 3


def recover() -> None:
    silent_step = Q(steps__state=State.RUNNING, steps__heartbeat_at__lt=stale_before())
    silent_command = Q(queue="", heartbeat_at__lt=stale_before())
    silent = Job.objects.active().filter(silent_step | silent_command)
    for job in Job.objects.filter(pk__in=silent.values("pk")):
        with schedule.changing(job):
            if job.queue:
                _requeue_silent_steps(job)
            else:
                _fail_abandoned(job)


def resend(queue: str, at_once: bool = False) -> None:
    """Steps that wait while their queue's workers sit idle have lost their message."""
    steps = Step.objects.filter(job__queue=queue)
    waiting = steps.filter(state=State.QUEUED)
    if not at_once:
        if steps.filter(state=State.RUNNING).exists():
            return
        waiting = waiting.filter(Q(heartbeat_at__lt=stale_before()) | Q(heartbeat_at=None))
    for job in Job.objects.active().filter(pk__in=waiting.values("job")):
        with schedule.changing(job):
            waiting.filter(job=job).update(heartbeat_at=None)


def _requeue_silent_steps(job: Job) -> None:
    silent = job.steps.filter(state=State.RUNNING, heartbeat_at__lt=stale_before())
    if silent.filter(attempts__gte=MAX_ATTEMPTS).update(state=State.FAILED):
        reason = f"Its worker died {MAX_ATTEMPTS} times at the same step, perhaps for lack of memory."
        Job.objects.filter(pk=job.pk).update(error=reason)
    elif silent.update(state=State.QUEUED, progress=0, heartbeat_at=None):
        log(job, "A worker stopped answering. What it was doing will run again.")


def _fail_abandoned(job: Job) -> None:
    abandoned = Job.objects.active().filter(pk=job.pk, heartbeat_at__lt=stale_before())
    if abandoned.update(error="The command that ran it was stopped."):
        job.steps.filter(state=State.RUNNING).update(state=State.FAILED)


def alive() -> QuerySet[Worker]:
    return Worker.objects.filter(seen_at__gte=stale_before())


def missing_queues() -> list[str]:
    """The queues that no living worker serves."""
    served = set(alive().values_list("queue", flat=True))
    return [queue.value for queue in Queue if queue not in served]


def register(name: str, queues: Sequence[str]) -> None:
    def heartbeat(at_once: bool = False) -> None:
        for queue in queues:
            Worker.objects.update_or_create(name=name, queue=queue, defaults={"seen_at": timezone.now()})
            resend(queue, at_once)
        recover()

    heartbeat(at_once=True)
    repeat(heartbeat, settings.JOB_HEARTBEAT_SECONDS, until=shutting_down)


def unregister(name: str) -> None:
    Worker.objects.filter(name=name).delete()
