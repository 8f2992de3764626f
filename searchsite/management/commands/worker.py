import os
import socket
import threading
from argparse import ArgumentParser
from typing import Any

from celery import signals
from django.conf import settings
from django.utils.module_loading import import_string

from recognition import housekeeping
from recognition.jobs import kinds, workers
from recognition.jobs.heartbeat import repeat
from recognition.jobs.kinds import Queue
from recognition.jobs.running import requeue_all, run_step
from recognition.jobs.work import shutting_down
from recognition.management.base import SiteCommand
from recognition.networks import fetching
from recognition.storage import deletion, loaded
from recognition.system import data_folder, machine
from recognition.training import automatic
from searchsite import warmup
from searchsite.celery import STEP_TASK, app

# Less than the supervisor's own patience.
STOP_SECONDS = 4
REPORTS_NICENESS = 10


class Command(SiteCommand):
    help = "Run a Celery worker on its own. `serve` starts one for each queue."

    def add_arguments(self, parser: ArgumentParser) -> None:
        names = [queue.value for queue in Queue]
        parser.add_argument("--queues", nargs="+", choices=names, default=names, help="default: all")
        parser.add_argument("--threads", type=int, help="default: one a core, or one for reports alone")

    def handle(self, *args: Any, **options: Any) -> None:
        data_folder.require_writable(settings.DATA_DIR)
        queues = options["queues"]
        name = f"{'+'.join(queues)}-{os.getpid()}@{socket.gethostname()}"
        threads = options["threads"] or machine.cores()
        if queues == [Queue.REPORTS]:
            # Measuring takes only the time that searches, imports and training leave.
            os.nice(REPORTS_NICENESS)
            threads = options["threads"] or 1

        def on_ready(**_: object) -> None:
            workers.register(name, queues)
            repeat(deletion.sweep_model_cache, deletion.SWEEP_SECONDS, until=shutting_down)
            repeat(loaded.release_replaced, settings.JOB_HEARTBEAT_SECONDS, until=shutting_down)
            if Queue.TRAINING in queues:
                repeat(automatic.watch, settings.JOB_HEARTBEAT_SECONDS, until=shutting_down)
                housekeeping.start(until=shutting_down)

        app.task(name=STEP_TASK)(run_step)
        signals.worker_ready.connect(on_ready)
        signals.worker_shutting_down.connect(lambda **_: _stop_soon(name), weak=False)
        # Any receiver tells Celery to leave Django's logging as it is.
        signals.setup_logging.connect(lambda **_: None, weak=False)
        for kind in kinds.ALL:
            import_string(kind.run)
        fetching.start()
        warmup.start()
        # Threads, since OpenCV hangs after a fork and the kernels release the GIL.
        worker = app.Worker(
            hostname=name,
            queues=queues,
            pool_cls="threads",
            concurrency=max(threads, 1),
            quiet=True,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        )
        try:
            worker.start()
        finally:
            shutting_down.set()
            workers.unregister(name)


def _stop_soon(name: str) -> None:
    """A step deep in a kernel reports nothing, so after a short wait it is given back unasked."""

    def leave_now() -> None:
        requeue_all()
        workers.unregister(name)
        os._exit(0)

    shutting_down.set()
    timer = threading.Timer(STOP_SECONDS, leave_now)
    timer.daemon = True
    timer.start()
