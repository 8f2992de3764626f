"""A kind of job is a module of `recognition.tasks` that holds a `KIND`."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from recognition.jobs.work import Work

PACKAGE = "recognition.tasks"


class Queue(StrEnum):
    """Each has its own workers, so that a long training never holds up an import."""

    IMPORTS = "imports"
    TRAINING = "training"
    REPORTS = "reports"


class JobError(Exception):
    """Fails the job. Its text is for users."""


@dataclass(frozen=True)
class Planned:
    """A step to come. `weight` is its expected time, in any unit that the job's steps share."""

    title: str
    arguments: dict[str, Any] = field(default_factory=dict)
    weight: float = 1


Plan = list[list[Planned]]


@dataclass(frozen=True)
class JobKind:
    """`run` does one step, and must be safe to repeat. With no `plan`, the job is a single step.

    `plan` gives rounds of steps when the job starts. `tidy` is called about once an hour.
    """

    title: str
    queue: Queue
    run: Callable[[Work], None]
    plan: Callable[[Work], Plan] | None = None
    tidy: Callable[[], None] | None = None


def named(name: str) -> JobKind:
    return import_module(f"{PACKAGE}.{name}").KIND


def every() -> list[JobKind]:
    return [named(module.name) for module in pkgutil.iter_modules(import_module(PACKAGE).__path__)]
