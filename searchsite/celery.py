"""The Celery app. Job rows hold all state, so a message may be lost or repeated without harm."""

import os
import sqlite3
import warnings
from contextlib import closing

from celery import Celery
from celery.exceptions import SecurityWarning
from django.conf import settings

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "searchsite.settings")

STEP_TASK = "treesight.run_step"
EMBEDDED_PREFIX = "sqla+sqlite:///"
IS_EMBEDDED = settings.CELERY_BROKER_URL.startswith(EMBEDDED_PREFIX)

# Celery warns root users about pickled messages, which this app does not accept.
warnings.filterwarnings("ignore", category=SecurityWarning)
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")

app = Celery("treesight")
app.conf.update(
    broker_url=settings.CELERY_BROKER_URL,
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    task_ignore_result=True,
    worker_enable_remote_control=False,
    worker_redirect_stdouts=False,
    # On Redis, a worker leaves steps for other machines. The embedded broker's workers have no
    # rivals, and would sleep for seconds at each limit.
    worker_prefetch_multiplier=0 if IS_EMBEDDED else 1,
)

if IS_EMBEDDED:
    from kombu.transport.sqlalchemy import Transport

    # As a transport option, this would be passed on to SQLAlchemy, which refuses it.
    Transport.polling_interval = 0.1
    app.conf.broker_transport_options = {"connect_args": {"timeout": 30}}


def create_queues(names: list[str]) -> None:
    """The embedded broker makes its tables and rows on first use, which is not safe from two processes."""
    if IS_EMBEDDED:
        with app.connection_for_write() as connection:
            for name in names:
                connection.default_channel.queue_declare(name)


def forget_delivered() -> None:
    """The embedded broker would keep every message for ever."""
    if IS_EMBEDDED:
        path = settings.CELERY_BROKER_URL.removeprefix(EMBEDDED_PREFIX)
        with closing(sqlite3.connect(path, timeout=30)) as broker, broker:
            broker.execute("DELETE FROM kombu_message WHERE NOT visible")
