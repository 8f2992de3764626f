"""Fixtures for S3: a real SeaweedFS, and credentials that are good for nothing else."""

import json
import os
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import boto3
import pytest
from botocore.exceptions import BotoCoreError, ClientError

from tests.servers import free_port, wait_for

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
def isolated_aws(monkeypatch):
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name, value in AWS.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def bucket_url(tool, isolated_aws):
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
