"""Picks up after killed workers, killed commands and lost messages."""

from django.db.models import Q

from recognition.jobs import schedule
from recognition.jobs.heartbeat import stale_before
from recognition.jobs.work import log
from recognition.models import Job, Step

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
