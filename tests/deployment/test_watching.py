"""Health, metrics, logs and the settings behind a proxy."""

import logging
import os
import signal
import threading

import pytest
from django.db import OperationalError, connection
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from recognition.models import Job, Worker
from searchsite import warmup
from tests.deployment.visits import Visitor, family
from tests.servers import Site, wait_for

BEHIND_A_PROXY = {"TREESIGHT_URL": "https://search.example.com", "TREESIGHT_PROXIES": "1"}
VISITS = """
from django.test import Client
site = Client(headers={"Host": "search.example.com"})
print(site.get("/login/")["Location"], site.get("/healthz", headers={"Host": "localhost"}).status_code)
page = site.get("/healthz", headers={"X-Forwarded-Proto": "https"})
print(page["Strict-Transport-Security"])
"""


def value(text, name, **labels):
    samples = (sample for each in text_string_to_metric_families(text) for sample in each.samples)
    return sum(each.value for each in samples if each.name == name and labels.items() <= each.labels.items())


@pytest.mark.servers
def test_behind_a_tls_proxy_the_deployment_check_is_clean_and_only_probes_use_http(tmp_path):
    site = Site(tmp_path, **BEHIND_A_PROXY)
    assert "no issues" in site.command("check", "--deploy", "--fail-level=WARNING").stdout
    assert site.python(VISITS).split() == ["https://search.example.com/login/", "200", "max-age=31536000"]


def test_a_process_is_ready_once_warm_and_while_it_has_its_database(client, db, monkeypatch):
    def away(*_):
        raise OperationalError

    def statuses():
        return client.get("/healthz").status_code, client.get("/readyz").status_code

    monkeypatch.setattr(warmup, "ready", threading.Event())
    assert statuses() == (200, 503)
    warmup.ready.set()
    assert statuses() == (200, 200)
    with connection.execute_wrapper(away):
        assert statuses() == (200, 503)


@pytest.mark.parametrize(("token", "sent"), [("", ""), ("", "Bearer "), ("secret", "Bearer secre")])
def test_metrics_are_closed_without_their_token(client, settings, token, sent):
    settings.METRICS_TOKEN = token
    assert client.get("/metrics", headers={"Authorization": sent}).status_code == 401


def test_metrics_count_jobs_and_living_workers(client, settings, collection):
    settings.METRICS_TOKEN = "secret"
    Job.objects.create(collection=collection, queue="training")
    Job.objects.create(collection=collection, queue="imports", state="failed", finished_at=timezone.now())
    Worker.objects.create(name="alive", queue="training", seen_at=timezone.now())
    Worker.objects.create(name="dead", queue="imports", seen_at="2020-01-01T00:00Z")
    text = client.get("/metrics", headers={"Authorization": "Bearer secret"}).text
    found = {
        name: [value(text, f"treesight_{name}", queue=queue) for queue in ("imports", "training")]
        for name in ("workers", "jobs_queued", "jobs_running", "jobs_failed")
    }
    assert found == {"workers": [0, 1], "jobs_queued": [0, 1], "jobs_running": [0, 0], "jobs_failed": [1, 0]}


@pytest.mark.servers
def test_one_web_process_reports_the_requests_of_another(tmp_path):
    with Site(tmp_path, TREESIGHT_METRICS_TOKEN="secret") as site:
        visitor = Visitor(site.start("--no-workers").url, "secret")
        for _ in range(3):
            visitor.send("GET", "/healthz")
        [server] = site.children()
        first = family(server)[1]
        os.kill(first, signal.SIGKILL)
        wait_for(lambda: first not in family(server))
        text = visitor.send("GET", "/metrics").text
    assert value(text, "treesight_requests_total", route="/healthz", status="200") == 3
    assert value(text, "treesight_request_seconds_count", route="/healthz") == 3


def test_the_log_has_a_line_a_request_and_no_secret_link(client, db, caplog):
    with caplog.at_level(logging.INFO, "treesight.requests"):
        client.get("/healthz")
        client.get("/setup/secret-link/")
    [line] = (record.getMessage() for record in caplog.records if record.name == "treesight.requests")
    assert line.startswith("GET /setup/<") and "secret-link" not in line
