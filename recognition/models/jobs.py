from datetime import timedelta
from typing import Self

from django.conf import settings
from django.db import models
from django.utils import timezone

from recognition.models.collections import Collection


class State(models.TextChoices):
    QUEUED = "queued", "Waiting"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


class JobQuerySet(models.QuerySet["Job"]):
    def active(self) -> Self:
        return self.filter(state__in=[State.QUEUED, State.RUNNING])


class Job(models.Model):
    """Long work. `kind` is the name of one of `recognition.jobs.kinds`."""

    State = State

    kind = models.CharField(max_length=50)
    title = models.CharField(max_length=100)
    queue = models.CharField(max_length=20, blank=True, help_text="Empty while a command runs it itself.")
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="jobs")
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="jobs"
    )
    arguments = models.JSONField(default=dict, blank=True)
    result = models.JSONField(default=dict, blank=True)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    stage = models.CharField(max_length=200, blank=True)
    progress = models.FloatField(default=0, help_text="From 0 to 1.")
    log = models.TextField(blank=True)
    error = models.TextField(blank=True)
    cancel_requested = models.BooleanField(default=False)
    took_effect = models.BooleanField(default=False, help_text="Once set, it can only end as done.")
    is_overtaken = models.BooleanField(default=False, help_text="A later request goes before its result.")
    heartbeat_at = models.DateTimeField(default=timezone.now, help_text="When its command was last alive.")
    created_at = models.DateTimeField(auto_now_add=True)
    started_at = models.DateTimeField(null=True, blank=True)
    finished_at = models.DateTimeField(null=True, blank=True)

    objects = JobQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.title} {self.pk}"

    @property
    def is_active(self) -> bool:
        return self.state in (State.QUEUED, State.RUNNING)

    @property
    def is_stopping(self) -> bool:
        return self.is_active and (self.cancel_requested or bool(self.error))

    @property
    def percent(self) -> int:
        return int(self.progress * 100)

    @property
    def duration(self) -> timedelta | None:
        return (self.finished_at or timezone.now()) - self.started_at if self.started_at else None

    @property
    def time_left(self) -> timedelta | None:
        """None until enough is done to tell."""
        if self.state != State.RUNNING or not self.duration or self.progress < 0.03:
            return None
        return self.duration * (1 - self.progress) / self.progress


class Step(models.Model):
    """One Celery task of a job. The steps of a round run side by side, once all earlier ones are done."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="steps")
    round = models.PositiveIntegerField()
    title = models.CharField(max_length=200)
    arguments = models.JSONField(default=dict)
    weight = models.FloatField(default=1)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    progress = models.FloatField(default=0)
    attempts = models.PositiveSmallIntegerField(default=0)
    heartbeat_at = models.DateTimeField(
        null=True, blank=True, help_text="When it was last sent to a queue, or last heard from."
    )

    class Meta:
        ordering = ["round", "pk"]

    def __str__(self) -> str:
        return self.title


class Worker(models.Model):
    """A worker's last sign of life, a row for each queue that it serves."""

    name = models.CharField(max_length=255)
    queue = models.CharField(max_length=20)
    seen_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["name", "queue"], name="one_row_a_worker_and_queue")]

    def __str__(self) -> str:
        return self.name
