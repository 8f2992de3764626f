"""A real site, with each set-up, whose web server is killed or whose disk fills."""

import hashlib
import os
import resource
import signal
import socket
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import pytest
import requests

from tests.deployment.visits import OPEN_SHOP, Visitor, family
from tests.pictures import encoded, textured, write_folder
from tests.servers import Site

VASE, BOWL = encoded(textured(7)), encoded(textured(8))
NO_REPORT = "Job.objects.active().delete()"


@pytest.fixture
def shop(tmp_path, backend):
    """A running site with a trained collection, and its admin. One more image is too few for a retrain."""
    with Site(tmp_path, **backend) as site:
        site.command("import_images", "Shop", write_folder(tmp_path / "photos", views=4))
        train = "from recognition.jobs import inline, kinds\n"
        train += "inline.run_here(kinds.TRAIN, Collection.objects.get())"
        token = site.python("\n".join([OPEN_SHOP, train, NO_REPORT]))
        yield site, Visitor(site.start().url, token).wait_until_ready()


def is_stored(site, content):
    digest = hashlib.sha256(content).hexdigest()
    return (site.data / "files" / "originals" / digest[:2] / digest).read_bytes() == content


@contextmanager
def half_sent(visitor, path, **options):
    headers = {"Authorization": f"Bearer {visitor.token}", "Host": "localhost"}
    request = requests.Request("POST", visitor.url, headers=headers, **options).prepare()
    head = "".join(f"{name}: {value}\r\n" for name, value in request.headers.items())
    with socket.create_connection(("127.0.0.1", urlsplit(visitor.url).port)) as connection:
        connection.sendall(f"POST /api/v1{path} HTTP/1.1\r\n{head}\r\n".encode())
        connection.sendall(request.body[: len(request.body) // 2])
        # Connections are taken in order, so by the time of this answer the other is under way.
        visitor.wait_until_ready()
        yield


def test_an_upload_goes_on_where_the_killed_web_server_left_it(shop):
    site, visitor = shop
    files = [{"path": "vase/a.jpg", "size": len(VASE)}, {"path": "bowl/b.jpg", "size": len(BOWL)}]
    upload = visitor.post("/collections/1/uploads", json={"files": files}).json()["import_id"]
    pieces = f"/imports/{upload}/pieces"
    rest = {"data": {"index": 1, "offset": 1000}, "files": {"piece": BOWL[1000:]}}
    assert visitor.post(pieces, data={"index": 0}, files={"piece": VASE}).ok
    assert visitor.post(pieces, data={"index": 1}, files={"piece": BOWL[:1000]}).ok
    with half_sent(visitor, pieces, **rest):
        [server] = (pid for pid, words in site.children().items() if "gunicorn" in words)
        os.killpg(server, signal.SIGKILL)

    resumed = visitor.wait_until_ready().post("/collections/1/uploads", json={"files": files}).json()
    assert resumed == {"import_id": upload, "missing": [{"index": 1, "offset": 1000}]}
    assert visitor.search(1) == ("book", 1)
    assert visitor.post(pieces, **rest).ok
    assert visitor.post(f"/imports/{upload}/finish").ok
    assert visitor.ended("import_files")["state"] == "done"
    assert is_stored(site, VASE) and is_stored(site, BOWL)
    assert visitor.search(8)[0] == "bowl"


@contextmanager
def no_room(site):
    """The kernel refuses every write to a file by the site's processes. Unlike a mount, it needs no root."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)

    def limit(most):
        for pid in family(site.process.pid):
            with suppress(ProcessLookupError):
                resource.prlimit(pid, resource.RLIMIT_FSIZE, (most, before[1]))

    limit(0)
    try:
        yield
    finally:
        limit(before[0])


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
def test_a_full_disk_refuses_what_is_new_and_keeps_what_was_acknowledged(shop, backend):
    site, visitor = shop

    def add(name, content):
        sent = {"data": {"class": name, "wait": 0}, "files": {"image": (f"{name}.jpg", content)}}
        return visitor.post("/collections/1/images", **sent)

    # This token has never been used, so its first search tries to note that.
    unused = site.python(
        "from recognition.teams.tokens import create; print(create(User.objects.get(), 'b'))"
    )
    assert add("vase", VASE).ok
    assert visitor.ended("import_files")["state"] == "done"
    with no_room(site):
        refused = add("bowl", BOWL)
        assert (refused.status_code, refused.json()["code"]) == (507, "disk_full")
        training = visitor.post("/collections/1/train", json={})
        if backend:
            assert "could not read or write a file" in visitor.ended("train")["error"]
        else:
            assert training.status_code == 507
        assert Visitor(site.url, unused).search(1) == ("book", 1)
        assert visitor.search(7)[0] == "vase"
    assert visitor.get("/collections/1/images")["count"] == 13
    assert add("bowl", BOWL).ok
    assert visitor.ended("import_files")["state"] == "done"
    assert is_stored(site, VASE) and is_stored(site, BOWL)
