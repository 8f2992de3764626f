"""What a running step knows, and how it reports."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from django.db.models import F, QuerySet, Sum, TextField, Value
from django.db.models.functions import Concat
from django.utils import timezone

from recognition.jobs import kinds
from recognition.jobs.kinds import JobKind, Payload
from recognition.locks import collection_lock
from recognition.models import Job, Step

REPORT_SECONDS = 0.4

shutting_down = threading.Event()
"""Once set, this process's steps stop at their next report and go back to their queue."""


class StepInterrupted(BaseException):
    """Unwinds a step that must not go on. Like KeyboardInterrupt, it passes through `except Exception`."""


@dataclass(frozen=True)
class PlannedStep:
    """`weight` is its expected time, in any unit that the job's steps share."""

    title: str
    arguments: Payload
    weight: float = 1


Plan = list[list[PlannedStep]]


class Work[A: Payload = Any, R: Payload = Any]:
    """What a job's function is called with: its arguments, and the means to report progress and a result."""

    def __init__(self, step: Step) -> None:
        self.step = step
        self.job = step.job
        self.kind: JobKind[A, R] = kinds.BY_NAME[step.job.kind]
        self.attempt = step.attempts
        self._next_report = 0.0

    @property
    def arguments(self) -> A:
        return self.kind.arguments_of(self.job)

    @property
    def result(self) -> R:
        return self.kind.result_of(self.job)

    @property
    def claimed_step(self) -> QuerySet[Step]:
        """The step's row, unless it has since been deleted or given to another worker."""
        return Step.objects.filter(pk=self.step.pk, state=Job.State.RUNNING, attempts=self.attempt)

    def progress(self, share: float, stage: str | None = None) -> None:
        """Cheap enough to call for every item. Raises `StepInterrupted` if the job has been cancelled."""
        if shutting_down.is_set():
            raise StepInterrupted
        is_new_stage = stage not in (None, self.step.title)
        if not is_new_stage and time.monotonic() < self._next_report:
            return
        self.step.title = stage or self.step.title
        with self.committing():
            self.claimed_step.update(progress=min(max(float(share), 0), 1))
            self._row.update(stage=self.step.title[:200], progress=overall_progress(self.job))
        self._next_report = time.monotonic() + REPORT_SECONDS

    @contextmanager
    def committing(self) -> Iterator[None]:
        """A transaction that is entered only if the job is still wanted, and that no cancel can interrupt."""
        with collection_lock(self.job.collection_id):
            if not self.claimed_step.filter(job__cancel_requested=False, job__error="").exists():
                raise StepInterrupted
            yield

    def take_effect(self) -> None:
        """Call while committing what the job is for. If what follows fails, only the log says so."""
        self._row.update(took_effect=True)

    def log(self, text: str) -> None:
        log(self.job, text)

    def save_result(self, result: R) -> None:
        self.job.result = result.as_json()
        self._row.update(result=self.job.result)

    @property
    def _row(self) -> QuerySet[Job]:
        return Job.objects.filter(pk=self.job.pk)


def overall_progress(job: Job) -> float:
    sums = job.steps.aggregate(done=Sum(F("weight") * F("progress")), all=Sum("weight"))
    return sums["done"] / sums["all"] if sums["all"] else 0


def log(job: Job, text: str) -> None:
    line = f"{timezone.localtime():%H:%M:%S} {text}\n"
    Job.objects.filter(pk=job.pk).update(log=Concat("log", Value(line), output_field=TextField()))
