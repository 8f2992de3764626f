"""Training on a real site, with each set-up, while things go wrong."""

import json
import shutil

import pytest

from tests.pictures import another_view, textured, write_folder
from tests.servers import Site

PREAMBLE = """
import os, time
from datetime import timedelta
from django.conf import settings
from django.utils import timezone
from recognition.training import runs
shop = Collection.objects.get()
def until(condition):
    deadline = time.monotonic() + 400
    while not condition():
        assert time.monotonic() < deadline, list(Job.objects.values("kind", "state", "stage", "log"))
        time.sleep(0.01)
def under_way(job):
    until(job.steps.filter(state="running", round__gt=0).exists)
def ended(job):
    until(lambda: not Job.objects.active().filter(pk=job.pk).exists())
    job.refresh_from_db()
    assert job.state == "done", job.log
    return job
"""
# Python runs this as it starts, in every process of the site.
DEADLY_WIDTH = """
import os
from PIL import Image
harmless = Image.open
def open_or_die(*arguments, **options):
    image = harmless(*arguments, **options)
    if image.width == 333:
        os._exit(139)
    return image
Image.open = open_or_die
"""


@pytest.fixture
def shop(tmp_path, backend):
    """A site that is not started yet, with an untrained collection."""
    with Site(tmp_path, TREESIGHT_HEARTBEAT_SECONDS="1", **backend) as site:
        photos = write_folder(tmp_path / "photos")
        textured(9, (333, 240)).save(photos / "mug" / "deadly.jpg")
        site.command("import_images", "Shop", photos)
        site.python("Collection.objects.update(training_settings={'descriptors': ['sift']})")
        yield site


def do(site, code):
    return site.python(PREAMBLE + code)


def search(site):
    photo = site.data.parent / "photo.jpg"
    another_view(textured(1)).save(photo)
    return site.command("search", "Shop", photo, "--json", check=False)


def answer(site):
    found = json.loads(search(site).stdout)
    return found["match"], found["version"]


def test_two_retrains_at_once_and_every_task_delivered_twice(shop):
    code = """
from recognition.jobs import schedule
first = runs.start(shop)
under_way(first)
second = runs.start(shop)
repeated = set()
def repeat_messages():
    sent = Step.objects.filter(job__kind="train").exclude(heartbeat_at=None).values_list("pk", flat=True)
    if fresh := set(sent) - repeated:
        schedule._send(list(fresh), "training")
        repeated.update(fresh)
    return not Job.objects.active().filter(kind="train").exists()
until(repeat_messages)
print(*(ended(job).log.count("Checking the model: done") for job in (first, second)), shop.versions.count())
"""
    assert do(shop.start(), code) == "1 1 2"
    assert answer(shop) == ("book", 2)


def test_a_collection_deleted_while_it_trains_leaves_nothing(shop):
    code = """
from recognition import access
from recognition.curation import trash
from recognition.storage import deletion
job = runs.start(shop)
until(job.steps.filter(state="running", arguments__do="build").exists)
trash.delete_collection(shop, "Shop")
next_job = runs.start(access.create_collection("Next", None))
until(Job.objects.filter(pk=next_job.pk, state="failed").exists)
deletion.FOLDER_GRACE = timedelta()
until(lambda: deletion.sweep_model_folders() or not list(settings.MODEL_CACHE_DIR.glob("*")))
print(ModelVersion.objects.count(), Step.objects.count())
"""
    assert do(shop.start(), code) == "0 0"
    shop.stop()
    assert "Traceback" not in shop.log.read_text()


def test_the_workers_rebuild_a_missing_model_and_follow_drift(shop):
    shop.command("train", "Shop")
    shutil.rmtree(shop.data / "models")
    refused = search(shop)
    assert refused.returncode == 1
    assert "being rebuilt" in refused.stdout + refused.stderr
    code = """
from recognition.curation import images
until(Collection.objects.filter(active_version__number=2).exists)
images.trash(shop, [shop.images.get(name="deadly.jpg").pk])
def let_an_hour_pass():
    TrainingState.objects.update(changed_at=timezone.now() - timedelta(hours=1))
    return Collection.objects.filter(active_version__number=3).exists()
until(let_an_hour_pass)
"""
    do(shop.start(), code)
    assert answer(shop) == ("book", 3)


def test_an_image_that_always_kills_its_worker_is_left_out(shop, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(DEADLY_WIDTH)
    shop.environment["PYTHONPATH"] = str(tmp_path)
    log = do(shop.start(), "print(ended(runs.start(shop)).log)")
    assert "A worker stopped answering" in log
    assert "Left out “deadly.jpg”" in log
    assert answer(shop) == ("book", 1)


@pytest.mark.parametrize("backend", ["production"], indirect=True)
def test_a_training_outlives_an_emptied_and_a_restarted_redis(shop):
    code = """
import subprocess
from urllib.parse import urlsplit
import redis
url = settings.CELERY_BROKER_URL
job = runs.start(shop)
under_way(job)
redis.from_url(url).flushall()
until(job.steps.filter(state="running", arguments__do="build").exists)
redis.from_url(url).shutdown(nosave=True)
until(lambda: not job.steps.filter(state="running").exists())
words = ["redis-server", "--bind", "127.0.0.1", "--port", str(urlsplit(url).port), "--save", ""]
with subprocess.Popen(words, stdout=subprocess.DEVNULL) as server:
    try:
        ended(job)
    finally:
        server.terminate()
"""
    do(shop.start(), code)
    assert answer(shop) == ("book", 1)
