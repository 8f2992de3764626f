import json
import os
import signal
import socket
import subprocess
from urllib.request import ProxyHandler, build_opener

import pytest

from tests.pictures import another_view, textured, write_folder
from tests.servers import Site, is_listening, wait_for

pytestmark = pytest.mark.servers

fetch = build_opener(ProxyHandler({})).open

# Queues a training, waits until a worker is in the middle of it, and signals a process.
TRAIN_AND_SIGNAL = """
import os, time
from recognition.training import runs
job = runs.start(Collection.objects.get())
while not job.steps.filter(state="running", round__gt=0).exists():
    time.sleep(0.005)
os.kill({pid}, {number})
"""
AWAIT_JOBS = """
import time
while Job.objects.active().exists():
    time.sleep(0.1)
print(*Job.objects.filter(kind="train").values_list("state", "log").get())
"""


def child(site, word):
    return wait_for(lambda: [pid for pid, words in site.children().items() if word in words])[0]


def is_gone(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return not state or state.startswith("Z")


def test_a_new_site_is_closed_but_for_its_link_and_ctrl_c_stops_everything(site):
    with fetch(site.url) as page:
        assert "login" in page.url
        assert "default-src 'self'" in page.headers["Content-Security-Policy"]
    with fetch(site.setup_url) as page:
        assert b'type="password"' in page.read()
    wait_for(lambda: site.python("print(Worker.objects.count())") == "3")
    children = site.children()
    site.stop()
    assert (site.process.returncode, len(children)) == (0, 4)
    assert all(map(is_gone, children))
    assert not is_listening(int(site.url.rpartition(":")[2]))
    assert "Traceback" not in site.log.read_text()


def test_a_web_server_that_dies_comes_back(site):
    first = child(site, "gunicorn")
    os.kill(first, signal.SIGKILL)
    wait_for(lambda: is_gone(first) and child(site, "gunicorn") != first)
    with fetch(site.setup_url) as page:
        assert page.status == 200


def test_a_busy_port_is_explained(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = Site(tmp_path).command("--port", port, check=False)
    assert done.returncode == 1
    assert f"Port {port} is in use" in done.stderr


def test_a_training_outlives_its_killed_worker(tmp_path, backend):
    with Site(tmp_path, TREESIGHT_HEARTBEAT_SECONDS="1", **backend) as site:
        site.command("import_images", "Shop", write_folder(tmp_path / "photos"))
        site.start()
        site.python(TRAIN_AND_SIGNAL.format(pid=child(site, "training"), number=signal.SIGKILL))
        report = site.python(AWAIT_JOBS)
        assert report.startswith("done"), report
        assert "A worker stopped answering" in report
        another_view(textured(1)).save(tmp_path / "photo.jpg")
        answer = json.loads(site.command("search", "Shop", tmp_path / "photo.jpg", "--json").stdout)
        assert (answer["match"], answer["version"]) == ("book", 1)


def test_a_training_stopped_by_ctrl_c_goes_on_at_the_next_start(tmp_path):
    with Site(tmp_path) as site:
        site.command("import_images", "Shop", write_folder(tmp_path / "photos"))
        site.start()
        site.python(TRAIN_AND_SIGNAL.format(pid=site.process.pid, number=signal.SIGINT))
        assert site.process.wait(120) == 0
        states = site.python("print(*Step.objects.values_list('state', flat=True))")
        assert set(states.split()) == {"done", "queued"}
        assert site.start().python(AWAIT_JOBS).startswith("done")
