"""A job's whole life on PostgreSQL, Redis and a bucket, with the site and its worker on separate disks."""

from contextlib import contextmanager

import pytest

from tests.deployment.buckets import BUCKET
from tests.deployment.visits import OPEN_SHOP, Visitor, running
from tests.pictures import encoded, textured
from tests.servers import MANAGE, Site, free_port, wait_for

pytestmark = pytest.mark.parametrize("backend", ["production"], indirect=True)


@pytest.fixture
def shared(backend, bucket_url):
    return {**backend, "TREESIGHT_S3_BUCKET": BUCKET, "TREESIGHT_S3_URL": bucket_url}


@pytest.fixture
def visitor(tmp_path, shared):
    with Site(tmp_path, **shared) as web:
        yield Visitor(web.start("--no-workers").url, web.python(OPEN_SHOP)).wait_until_ready()


@pytest.fixture
def worker(tmp_path_factory, shared):
    @contextmanager
    def run(*queues, **changed):
        machine = Site(tmp_path_factory.mktemp("machine"), **shared | changed)
        with running(
            [*MANAGE, "worker", "--threads=1", "--queues", *queues], machine.environment, machine.log
        ):
            yield

    return run


def act(visitor, job, action):
    answer = visitor.post(f"/jobs/{job['id']}/{action}")
    assert answer.ok, answer.text
    return answer.json()


def test_an_import_is_cancelled_meets_an_outage_and_is_whole_when_tried_again(visitor, worker):
    visitor.upload()
    [job] = visitor.get("/jobs")["items"]
    assert act(visitor, job, "cancel")["state"] == "cancelled"
    act(visitor, job, "retry")
    with worker("imports", TREESIGHT_S3_URL=f"http://127.0.0.1:{free_port()}"):
        failed = visitor.ended("import_files")
    assert failed["state"] == "failed" and "storage does not answer" in failed["error"]
    act(visitor, job, "retry")
    with worker("imports"):
        assert visitor.ended("import_files")["state"] == "done"
    assert visitor.get("/collections/1/images")["count"] == 6


def test_a_training_is_cancelled_tried_again_and_rolled_back(visitor, worker):
    with worker("imports", "training"):
        visitor.upload_and_train()
        [first] = visitor.get("/collections/1/versions")["items"]

        job = visitor.post("/collections/1/train", json={}).json()
        wait_for(lambda: visitor.get(f"/jobs/{job['id']}")["state"] != "queued")
        act(visitor, job, "cancel")
        assert visitor.ended("train")["state"] == "cancelled"
        assert visitor.search(1) == ("book", 1)

        act(visitor, job, "retry")
        assert visitor.ended("train")["state"] == "done"
        assert visitor.search(1) == ("book", 2)

        # Pinned, so that the new class starts no training of its own.
        assert visitor.send("PATCH", "/api/v1/collections/1/training", json={"pinned": True}).ok
        vase = {"data": {"class": "vase"}, "files": {"image": ("vase.jpg", encoded(textured(7)))}}
        assert visitor.post("/collections/1/images", **vase).ok
        assert visitor.ended("import_files")["state"] == "done"
        assert visitor.post(f"/versions/{first['id']}/activate").ok
        assert visitor.ended("switch")["state"] == "done"
        assert [visitor.search(1), visitor.search(7)] == [("book", 1), ("vase", 1)]
