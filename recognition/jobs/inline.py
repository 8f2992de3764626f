"""Runs a job in this process, for commands: the same steps, on threads in place of workers."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

from django.db import connection
from django.utils import timezone
from tqdm import tqdm

from recognition.errors import UserError
from recognition.jobs import control, schedule, workers
from recognition.jobs.heartbeat import beating
from recognition.jobs.kinds import JobKind, Payload
from recognition.jobs.running import run_step
from recognition.models import Collection, Job

POLL_SECONDS = 0.25
BAR = "{percentage:3.0f}%|{bar:30}| {elapsed}<{remaining} {desc}"


def run_here[A: Payload](
    kind: JobKind[A, Any],
    collection: Collection,
    arguments: A | None = None,
    show_progress: bool = False,
    threads: int = 1,
) -> Job:
    """Returns the job once it has ended, in whichever way. Ctrl-C cancels it."""
    job = control.enqueue(kind, collection, arguments, for_workers=False)
    row = Job.objects.filter(pk=job.pk)
    with beating(lambda: row.update(heartbeat_at=timezone.now())):
        if show_progress or threads > 1:
            _run_on_threads(job, threads, show_progress)
        else:
            run_to_end(job)
    if not row.exists():
        raise UserError("The collection has been deleted.")
    return row.get()


def run_to_end(job: Job, run_round: Callable[[list[int]], None] | None = None) -> None:
    """With no `run_round`, steps run one by one in the caller's thread."""
    last: list[int] | None = None
    while Job.objects.active().filter(pk=job.pk).exists():
        ready = list(schedule.ready_steps(job).values_list("pk", flat=True))
        if ready == last:
            # Another job of this kind is running, or died while it ran.
            time.sleep(POLL_SECONDS)
            workers.recover()
        if run_round:
            run_round(ready)
        else:
            for step_id in ready:
                run_step(step_id)
        last = ready


def _run_on_threads(job: Job, threads: int, show_progress: bool) -> None:
    bar = tqdm(total=1, bar_format=BAR, leave=False, smoothing=0, disable=None if show_progress else True)

    def show() -> None:
        for progress, stage in Job.objects.filter(pk=job.pk).values_list("progress", "stage"):
            bar.n = min(progress, 1)
            bar.set_description_str(stage or "Waiting for another job")

    def run_round(step_ids: list[int]) -> None:
        futures = [pool.submit(_run_and_disconnect, step_id) for step_id in step_ids]
        while wait(futures, POLL_SECONDS).not_done:
            show()
        for future in futures:
            future.result()
        show()

    with bar, ThreadPoolExecutor(threads) as pool:
        try:
            run_to_end(job, run_round)
        except KeyboardInterrupt:
            control.cancel(job)
            raise


def _run_and_disconnect(step_id: int) -> None:
    try:
        run_step(step_id)
    finally:
        connection.close()
