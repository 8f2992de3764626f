"""Machines that share PostgreSQL, Redis and a bucket on a real SeaweedFS, and no disk."""

import io
from contextlib import ExitStack

import pytest
from django.core.files.base import ContentFile
from PIL import Image

from recognition.storage import deletion, folders
from recognition.storage.bucket import BucketStorage
from tests.deployment.buckets import BUCKET
from tests.deployment.visits import OPEN_SHOP, Visitor, running
from tests.pictures import write_folder
from tests.servers import MANAGE, Site, wait_for


def test_a_bucket_behaves_as_a_folder_does_and_copies_of_deleted_models_go(bucket_url, settings, data_dir):
    options = {"bucket_name": BUCKET, "endpoint_url": bucket_url, "location": "models"}
    bucket = BucketStorage(**options)
    for ask in (bucket.open, bucket.get_modified_time):
        with pytest.raises(FileNotFoundError, match="No such file"):
            ask("absent")
    for content in (b"first", b"second"):
        bucket.save("1-kept/tree/centres.npy", ContentFile(content))
    backend = {"BACKEND": "recognition.storage.bucket.BucketStorage", "OPTIONS": options}
    settings.STORAGES = {**settings.STORAGES, "models": backend}
    assert (folders.fetch("1-kept") / "tree" / "centres.npy").read_bytes() == b"second"
    unpublished = folders.new_name()
    for name in ("1-deleted", unpublished):
        folders.local(name).mkdir()
    deletion.sweep_model_cache()
    assert {path.name for path in settings.MODEL_CACHE_DIR.iterdir()} == {"1-kept", unpublished}


def test_a_site_moves_into_a_bucket_by_backup_and_restore(tmp_path, bucket_url):
    local, backup = Site(tmp_path / "local"), tmp_path / "move.tar"
    local.command("import_images", "Shop", write_folder(tmp_path / "photos"))
    local.command("backup", backup)
    moved = Site(tmp_path / "moved", TREESIGHT_S3_BUCKET=BUCKET, TREESIGHT_S3_URL=bucket_url)
    moved.command("restore", backup)
    assert "sound" in moved.command("check_data").stdout
    assert "6 images" in moved.command("backup", tmp_path / "again.tar").stdout
    assert not (moved.data / "files").exists()


@pytest.mark.parametrize("backend", ["production"], indirect=True)
def test_three_machines_go_from_upload_to_search(tmp_path_factory, bucket_url, backend):
    shared = {
        **backend,
        "TREESIGHT_S3_BUCKET": BUCKET,
        "TREESIGHT_S3_URL": bucket_url,
        "TREESIGHT_LOG_LEVEL": "INFO",
    }
    web, *workers = (Site(tmp_path_factory.mktemp("machine"), **shared) for _ in range(3))
    with web, ExitStack() as stack:
        web.start("--no-workers")
        for worker in workers:
            words = [*MANAGE, "worker", "--threads=1", "--queues", "imports", "training"]
            stack.enter_context(running(words, worker.environment, worker.log))
        visitor = Visitor(web.url, web.python(OPEN_SHOP)).wait_until_ready()
        wait_for(lambda: all(" ready." in worker.log.read_text() for worker in workers))
        visitor.upload_and_train()
        assert visitor.search(1) == ("book", 1)
        thumbnail = visitor.send("GET", "/api/v1/images/1/thumbnail")
        assert Image.open(io.BytesIO(thumbnail.content)).format == "JPEG"
    for worker in workers:
        assert any("Train" in line and "done in" in line for line in worker.log.read_text().splitlines())
    assert not any((machine.data / "files").exists() for machine in (web, *workers))
