import socket

import pytest
from botocore.config import Config
from django.core.files.base import ContentFile

from recognition.storage import bucket
from recognition.system.outages import Outage


def test_a_silent_bucket_is_an_outage_whatever_is_asked(monkeypatch, isolated_aws):
    impatient = Config(read_timeout=0.02, retries={"total_max_attempts": 1})
    monkeypatch.setattr(bucket, "CLIENT", bucket.CLIENT.merge(impatient))
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        storage = bucket.BucketStorage(bucket_name="treesight", endpoint_url=url)
        asks = [storage.open, storage.exists, storage.size, storage.listdir, storage.delete]
        for ask in [*asks, storage.get_modified_time, lambda name: storage.save(name, ContentFile(b""))]:
            with pytest.raises(Outage):
                ask("photo")
