import io
import time

import pytest
import requests
from django.core.management import CommandError
from django.core.management.base import OutputWrapper

from recognition import networks
from recognition.management import downloading
from recognition.networks import fetching
from searchsite.supervisor import GRACE_SECONDS
from tests.networks.hub import SMALL
from tests.servers import wait_for

BOTH = {"learned", "siglip"}


def before_training(names=BOTH):
    said = io.StringIO()
    downloading.before_training(names, OutputWrapper(said))
    return said.getvalue()


def test_it_keeps_trying_in_the_background(hub, monkeypatch):
    monkeypatch.setattr(fetching, "FIRST_PAUSE", 0.05)
    hub.status = 503
    fetching.start()
    assert "error 503" in wait_for(fetching.failure, 20)
    assert not fetching.is_under_way()
    hub.status = 200
    wait_for(lambda: networks.usable() == BOTH and not fetching.failure(), 20)


def test_turned_off_it_neither_uses_nor_downloads(hub, place, settings):
    place("learned")
    settings.USE_LEARNED = False
    fetching.start()
    assert (before_training(), networks.usable(), hub.requests) == ("", frozenset(), [])


def test_a_terminal_waits_only_for_the_networks_that_it_needs():
    before_training({"sift", "learned"})
    assert networks.usable() == {"learned"}


def test_offline_a_terminal_says_so_once_and_goes_on(hub):
    hub.stop()
    (line,) = before_training().splitlines()
    assert line.startswith("Going on without DINOv2 and SigLIP 2. 127.0.0.1 cannot be reached")


def test_a_terminal_does_not_wait_long_for_a_silent_server(hub, monkeypatch):
    monkeypatch.setattr(downloading, "CONNECT_TIMEOUT", 0.3)
    hub.answering.clear()
    started = time.monotonic()
    assert "does not answer" in before_training()
    assert time.monotonic() - started < 4
    # The attempt goes on, and must end while this test's folders are still in force.
    hub.answering.set()
    wait_for(lambda: networks.usable() == BOTH, 20)


def test_where_they_are_required_a_terminal_fails_without_them(hub, settings):
    settings.USE_LEARNED = True
    hub.stop()
    with pytest.raises(CommandError, match="TREESIGHT_LEARNED=1 requires DINOv2 and SigLIP 2"):
        before_training()


def test_a_wrong_copy_is_named(hub, place):
    path = place("learned", content=b"something else")
    hub.stop()
    assert f"{path} is unreadable, or not the published file." in before_training()


@pytest.mark.servers
def test_the_command_says_where_they_are_or_why_not(hub, machine):
    hub.status = 404
    failed = machine.command("fetch_networks", check=False)
    assert failed.returncode == 1
    assert "No weights for DINOv2 and SigLIP 2. 127.0.0.1 answered with error 404." in failed.stderr
    hub.status = 200
    lines = machine.command("fetch_networks").stdout.splitlines()
    assert lines == [f"{each.title}: {each.path}" for each in SMALL.values()]


@pytest.mark.servers
def test_a_site_downloads_once_while_it_serves_and_stops_at_once(hub, machine):
    hub.flowing.clear()
    machine.start("--processes=2")
    wait_for(hub.downloads)
    wait_for(lambda: requests.get(f"{machine.url}/healthz", timeout=60).ok)
    wait_for(lambda: machine.python("print(Worker.objects.count())") == "3")
    assert hub.downloads() == [("learned", None)]
    started = time.monotonic()
    machine.stop()
    assert time.monotonic() - started < GRACE_SECONDS
    hub.flowing.set()
    machine.start("--no-workers")
    wait_for(lambda: networks.usable() == BOTH)
