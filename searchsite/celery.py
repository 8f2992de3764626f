"""The Celery app. Job rows hold all state, so a message may be lost or repeated without harm."""

import os
import ssl
import warnings
from collections.abc import Iterable

from celery import Celery
from celery.exceptions import SecurityWarning
from django.conf import settings
from kombu.transport import TRANSPORT_ALIASES

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "searchsite.settings")

STEP_TASK = "treesight.run_step"
REDIS_SECONDS = 3
TRANSPORT_ALIASES["embedded"] = "searchsite.broker:Transport"

# Celery warns root users about pickled messages, which this app does not accept.
warnings.filterwarnings("ignore", category=SecurityWarning)
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")


def configured(broker_url: str) -> Celery:
    celery = Celery("treesight", set_as_current=False)
    celery.conf.update(
        broker_url=broker_url,
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        broker_transport_options={"socket_timeout": REDIS_SECONDS, "socket_connect_timeout": REDIS_SECONDS},
        task_ignore_result=True,
        worker_enable_remote_control=False,
        worker_redirect_stdouts=False,
        # On Redis, a worker leaves steps for other machines. The embedded broker's workers have no
        # rivals, and would sleep for seconds at each limit.
        worker_prefetch_multiplier=0 if broker_url.startswith("embedded:") else 1,
    )
    if broker_url.startswith("rediss:"):
        # Kombu's own default is to believe any certificate.
        celery.conf.broker_use_ssl = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}
    return celery


app = configured(settings.CELERY_BROKER_URL)
app.set_default()


def send_steps(step_ids: Iterable[int], queue: str) -> None:
    """Tries once, on a connection of its own: someone is waiting, and workers ask again for what is lost."""
    with app.connection_for_write(transport_options={"max_retries": 0}) as connection:
        for step_id in step_ids:
            app.send_task(STEP_TASK, [step_id], queue=queue, connection=connection, retry=False)
