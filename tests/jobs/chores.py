"""Kinds of job whose functions each test supplies."""

from dataclasses import replace

from recognition.jobs.kinds import JobKind, Payload, Queue


class Count(Payload):
    n: int


CHORE = JobKind("chore", "Chore", Queue.IMPORTS, Payload, Count, f"{__name__}.run")
OTHER = replace(CHORE, name="other")
run = plan = None
