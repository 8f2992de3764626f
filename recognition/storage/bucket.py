"""The storage of a site whose machines share no disk: a bucket on any S3-compatible server."""

import errno
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from functools import cached_property
from typing import Any

from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from botocore.exceptions import ClientError
from django.conf import settings
from django.core.files import File
from storages.backends.s3 import S3Storage

KEPT_IN_MEMORY = 16 << 20
CLIENT = Config(
    connect_timeout=5,
    max_pool_connections=32,
    retries={"mode": "standard", "max_attempts": 4},
    # Not every compatible server takes the checksums that Amazon's own does.
    request_checksum_calculation="when_required",
    response_checksum_validation="when_required",
)


class BucketStorage(S3Storage):
    """Only an absent file is an `OSError`. An outage must fail a job, and never pass for a bad image."""

    def __init__(self, **options: Any) -> None:
        super().__init__(client_config=CLIENT, transfer_config=TransferConfig(use_threads=False), **options)

    @cached_property
    def connection(self) -> Any:
        """One for all threads, which its client allows: a session takes longer to make than a search."""
        return self._create_session().resource(
            "s3", region_name=self.region_name, endpoint_url=self.endpoint_url, config=self.client_config
        )

    def _open(self, name: str, mode: str = "rb") -> File:
        """One request where the library makes three, and a large file does not stay in memory."""
        with _absent_as_on_disk(name):
            body = self.bucket.Object(self._normalize_name(name)).get()["Body"]
        copy = tempfile.SpooledTemporaryFile(KEPT_IN_MEMORY, dir=str(settings.DATA_DIR))  # noqa: SIM115
        with closing(body):
            shutil.copyfileobj(body, copy)
        copy.seek(0)
        return File(copy, name)

    def get_modified_time(self, name: str) -> datetime:
        with _absent_as_on_disk(name):
            return super().get_modified_time(name)


@contextmanager
def _absent_as_on_disk(name: str) -> Iterator[None]:
    try:
        yield
    except ClientError as error:
        if error.response["Error"]["Code"] in ("404", "NoSuchKey"):
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), name) from error
        raise
