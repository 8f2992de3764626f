"""Machines that share PostgreSQL, Redis and a bucket on a real SeaweedFS, and no disk."""

import io
import json
import os
import subprocess
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

import boto3
import pytest
from botocore.exceptions import BotoCoreError, ClientError
from django.core.files.base import ContentFile
from PIL import Image

from recognition.storage import copies, folders
from recognition.storage.bucket import BucketStorage
from tests.deployment.visits import OPEN_SHOP, Visitor, running
from tests.pictures import write_folder
from tests.servers import MANAGE, Site, free_port, wait_for

BUCKET, KEY, SECRET = "treesight", "test-key", "test-secret"
# With these, boto3 looks nowhere else for credentials or settings, and asks no metadata service.
AWS = {
    "AWS_ACCESS_KEY_ID": KEY,
    "AWS_SECRET_ACCESS_KEY": SECRET,
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    "no_proxy": "127.0.0.1",
}
IDENTITY = {"name": "test", "credentials": [{"accessKey": KEY, "secretKey": SECRET}], "actions": ["Admin"]}


def takes_a_file(client):
    with suppress(ClientError, BotoCoreError):
        if not client.list_buckets()["Buckets"]:
            client.create_bucket(Bucket=BUCKET)
        return client.put_object(Bucket=BUCKET, Key="probe", Body=bytes(4096))


@pytest.fixture
def bucket_url(tool, monkeypatch):
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name, value in AWS.items():
        monkeypatch.setenv(name, value)
    servers = ("master", "volume", "filer", "s3")
    ports = {f"{server}.{port}": free_port() for server in servers for port in ("port", "port.grpc")}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "s3.json").write_text(json.dumps({"identities": [IDENTITY]}))
        options = {
            **ports,
            "dir": folder,
            "ip": "127.0.0.1",
            "ip.bind": "127.0.0.1",
            "master.telemetry": "false",
            "master.volumeSizeLimitMB": 64,
            "volume.max": 32,
            "volume.minFreeSpace": 0,
            "filer.localSocket": f"{folder}/filer.sock",
            "s3": "true",
            "s3.config": f"{folder}/s3.json",
            "s3.localSocket": f"{folder}/s3.sock",
            "s3.port.iceberg": 0,
        }
        words = [tool("weed"), f"-logdir={folder}", "server", *(f"-{k}={v}" for k, v in options.items())]
        url = f"http://127.0.0.1:{ports['s3.port']}"
        with subprocess.Popen(words, cwd=folder) as weed:
            try:
                client = boto3.Session().client("s3", endpoint_url=url)
                wait_for(lambda: weed.poll() is not None or takes_a_file(client))
                assert weed.poll() is None
                yield url
            finally:
                weed.kill()
                for server in servers:
                    left_behind = f"/tmp/seaweedfs-{server}-grpc-{ports[f'{server}.port.grpc']}.sock"
                    Path(left_behind).unlink(missing_ok=True)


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
    copies.drop_deleted()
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
