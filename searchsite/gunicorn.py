"""Gunicorn's configuration. The application loads after the fork, which OpenCV would not survive."""

import os
import shutil
import tempfile
import threading

ADMITTED_SEARCHES = 12
# On a full disk, the first write to a page of a mapped file would kill the process.
MEMORY = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None

wsgi_app = "searchsite.wsgi:application"
worker_class = "searchsite.web_worker.Worker"
# Those beyond the searches' share serve pages and health checks, and refuse further searches at once.
threads = ADMITTED_SEARCHES + 4
# With the threads' own files, this fits within the 256 descriptors that macOS allows a process.
worker_connections = 128
graceful_timeout = 5
timeout = 120
loglevel = "warning"
control_socket_disable = True
worker_tmp_dir = MEMORY


def on_starting(server: object) -> None:
    """Each process counts in files of its own, and whichever is asked for the metrics adds them up."""
    os.environ["PROMETHEUS_MULTIPROC_DIR"] = tempfile.mkdtemp(prefix="treesight-metrics-", dir=MEMORY)


def on_exit(server: object) -> None:
    shutil.rmtree(os.environ["PROMETHEUS_MULTIPROC_DIR"], ignore_errors=True)


def post_worker_init(worker: object) -> None:
    from django.urls import get_resolver

    from recognition.jobs.heartbeat import repeat
    from recognition.networks import fetching
    from recognition.searching import concurrency
    from recognition.storage import deletion
    from recognition.system import database, machine

    # Celery takes seconds to load beside busy searches, which the first upload would wait for.
    from searchsite import celery, warmup  # noqa: F401

    database.limit_waits()
    concurrency.limiter = concurrency.SearchLimiter(
        running=max(machine.cores(), 2), admitted=ADMITTED_SEARCHES
    )
    # Loads every view before another thread starts to import the same libraries.
    get_resolver().check()
    repeat(deletion.sweep_model_cache, deletion.SWEEP_SECONDS, until=threading.Event())
    fetching.start()
    warmup.start(searches=True)
