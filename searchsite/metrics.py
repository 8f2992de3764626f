"""Prometheus metrics, and the log's line for each request. docs/monitoring.md lists them."""

import logging
import os
import shutil
import time
from collections import Counter as Tally
from collections.abc import Iterator
from datetime import timedelta
from http import HTTPMethod

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from recognition.jobs import workers
from recognition.jobs.kinds import Queue
from recognition.models import Job, ModelVersion
from searchsite.middleware import Handler

BUCKETS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)
PROBES = ("/healthz", "/readyz", "/metrics")

_this_process = CollectorRegistry()
REQUESTS = Counter(
    "treesight_requests", "Requests answered.", ["method", "route", "status"], registry=_this_process
)
SECONDS = Histogram(
    "treesight_request_seconds",
    "Time taken to answer.",
    ["method", "route"],
    buckets=BUCKETS,
    registry=_this_process,
)
logger = logging.getLogger("treesight.requests")


def middleware(get_response: Handler) -> Handler:
    """Names a request by its route: paths are countless, and some hold a secret link."""

    def measure(request: HttpRequest) -> HttpResponse:
        started = time.perf_counter()
        response = get_response(request)
        seconds, status = time.perf_counter() - started, response.status_code
        route = f"/{request.resolver_match.route}" if request.resolver_match else "other"
        method = request.method if request.method in HTTPMethod.__members__ else "other"
        REQUESTS.labels(method, route, status).inc()
        SECONDS.labels(method, route).observe(seconds)
        is_routine = status < 400 and route in (*PROBES, "other")
        level = logging.DEBUG if is_routine else logging.INFO
        logger.log(level, "%s %s %s %.0f ms", method, route, status, 1000 * seconds)
        return response

    return measure


@login_not_required
@never_cache
def view(request: HttpRequest) -> HttpResponse:
    token = settings.METRICS_TOKEN
    if not (token and constant_time_compare(request.headers.get("Authorization", ""), f"Bearer {token}")):
        text = "Send TREESIGHT_METRICS_TOKEN as a bearer token.\n"
        return HttpResponse(text, "text/plain", status=401, headers={"WWW-Authenticate": "Bearer"})
    requests = MultiProcessCollector(None) if "PROMETHEUS_MULTIPROC_DIR" in os.environ else _this_process
    return HttpResponse(generate_latest(requests) + generate_latest(SiteState()), CONTENT_TYPE_PLAIN_0_0_4)


class SiteState(Collector):
    """Read from the database when asked, so that workers need no port of their own."""

    def collect(self) -> Iterator[GaugeMetricFamily]:
        alive = Tally(workers.alive().values_list("queue", flat=True))
        yield _by_queue("workers", "Workers that are alive.", alive)
        day_ago = timezone.now() - timedelta(days=1)
        for state, meaning, jobs in [
            (Job.State.QUEUED, "that wait", Job.objects.all()),
            (Job.State.RUNNING, "under way", Job.objects.all()),
            (Job.State.FAILED, "that failed in the last day", Job.objects.filter(finished_at__gte=day_ago)),
        ]:
            queues = Tally(jobs.filter(state=state).values_list("queue", flat=True))
            yield _by_queue(f"jobs_{state}", f"Jobs {meaning}.", queues)
        damaged = ModelVersion.objects.filter(collection__active_version=F("pk")).exclude(damage="").count()
        yield GaugeMetricFamily("treesight_damaged_models", "Active models that await rebuilding.", damaged)
        free = shutil.disk_usage(settings.DATA_DIR).free
        yield GaugeMetricFamily("treesight_disk_free_bytes", "Room left in the data folder.", free)


def _by_queue(name: str, meaning: str, counts: Tally[str]) -> GaugeMetricFamily:
    gauge = GaugeMetricFamily(f"treesight_{name}", meaning, labels=["queue"])
    for queue in Queue:
        gauge.add_metric([queue.value], counts[queue.value])
    return gauge
