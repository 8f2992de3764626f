"""Runs one step, in a worker or in a command, and records how it went."""

import logging
import time
import traceback

from django.db.models import F
from django.utils import timezone
from django.utils.module_loading import import_string

from recognition.errors import UserError
from recognition.jobs import schedule
from recognition.jobs.heartbeat import beating
from recognition.jobs.work import Plan, StepInterrupted, Work, overall_progress, shutting_down
from recognition.models import Job, Step
from recognition.system.outages import Outage

logger = logging.getLogger(__name__)

_running: set[Work] = set()


def run_step(step_id: int) -> None:
    """Does nothing if the step is taken, done or gone, so a message may arrive any number of times."""
    step = None if shutting_down.is_set() else schedule.claim(step_id)
    if step is None:
        return
    work = Work(step)
    _running.add(work)
    name = f"{work.job}, step {step.pk} ({step.title})"
    logger.info("%s: attempt %s begins", name, work.attempt)
    started = time.monotonic()
    try:
        with beating(lambda: work.claimed_step.update(heartbeat_at=timezone.now())):
            plan = _perform(work)
    except Exception as error:
        _fail(work, error)
    except StepInterrupted:
        _requeue(work)
    except KeyboardInterrupt:
        _requeue(work)
        raise
    else:
        _finish(work, plan)
        logger.info("%s: done in %.1f s", name, time.monotonic() - started)
    finally:
        _running.discard(work)


def requeue_all() -> None:
    """For a process that is about to exit without waiting for its steps."""
    for work in _running.copy():
        _requeue(work)


def _perform(work: Work) -> Plan:
    if work.kind.plan and work.step.round == 0:
        return import_string(work.kind.plan)(work)
    import_string(work.kind.run)(work)
    return []


def _finish(work: Work, plan: Plan) -> None:
    job = work.job
    with schedule.changing(job):
        if work.claimed_step.update(state=Job.State.DONE, progress=1):
            Step.objects.bulk_create(
                Step(job=job, round=number, title=s.title, arguments=s.arguments.as_json(), weight=s.weight)
                for number, steps in enumerate(plan, 1)
                for s in steps
            )
            Job.objects.filter(pk=job.pk).update(progress=overall_progress(job))


def _requeue(work: Work) -> None:
    """Stopping on request is no fault of the step's, so it does not count as an attempt."""
    with schedule.changing(work.job):
        work.claimed_step.update(state=Job.State.QUEUED, attempts=F("attempts") - 1, heartbeat_at=None)


def _fail(work: Work, error: Exception) -> None:
    with schedule.changing(work.job):
        if not work.claimed_step.update(state=Job.State.FAILED):
            return
        reason = _message_for(error)
        Job.objects.filter(pk=work.job.pk, error="").update(error=reason)
        work.log(reason)
    if not isinstance(error, UserError):
        logger.error("%s failed", work.job, exc_info=error)


def _message_for(error: Exception) -> str:
    if isinstance(error, UserError | Outage):
        return str(error) or "It failed."
    if isinstance(error, MemoryError):
        return "The server ran out of memory."
    if isinstance(error, OSError) and error.strerror:
        return f"The server could not read or write a file: {error.strerror}."
    summary = traceback.format_exception_only(error)[0].strip()
    return f"Something unexpected went wrong ({summary}). The server's log has the details."
