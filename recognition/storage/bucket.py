"""The storage of a site whose machines share no disk: a bucket on any S3-compatible server."""

import errno
import os
import shutil
import tempfile
from collections.abc import Callable
from contextlib import closing
from functools import cached_property, wraps
from typing import Any

from boto3.exceptions import Boto3Error
from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.conf import settings
from django.core.files import File
from storages.backends.s3 import S3Storage
from urllib3.exceptions import HTTPError

from recognition.system.outages import Outage

KEPT_IN_MEMORY = 16 << 20
CLIENT = Config(
    connect_timeout=5,
    read_timeout=15,
    max_pool_connections=32,
    retries={"mode": "standard", "total_max_attempts": 3},
    # Not every compatible server takes the checksums that Amazon's own does.
    request_checksum_calculation="when_required",
    response_checksum_validation="when_required",
)


def _translated(method: Callable[..., Any]) -> Callable[..., Any]:
    """Boto's timeouts are `OSError`s, and would pass for a fault of the file."""

    @wraps(method)
    def call(storage: S3Storage, name: str, *arguments: Any) -> Any:
        try:
            return method(storage, name, *arguments)
        except (Boto3Error, BotoCoreError, ClientError, HTTPError) as error:
            if isinstance(error, ClientError) and error.response["Error"]["Code"] in ("404", "NoSuchKey"):
                raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), name) from error
            raise Outage("The file storage does not answer, or refuses. Try again in a moment.") from error

    return call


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

    @_translated
    def _open(self, name: str, mode: str = "rb") -> File:
        """One request where the library makes three, and a large file does not stay in memory."""
        body = self.bucket.Object(self._normalize_name(name)).get()["Body"]
        copy = tempfile.SpooledTemporaryFile(KEPT_IN_MEMORY, dir=str(settings.DATA_DIR))  # noqa: SIM115
        with closing(body):
            shutil.copyfileobj(body, copy)
        copy.seek(0)
        return File(copy, name)

    _save = _translated(S3Storage._save)
    delete = _translated(S3Storage.delete)
    exists = _translated(S3Storage.exists)
    get_modified_time = _translated(S3Storage.get_modified_time)
    listdir = _translated(S3Storage.listdir)
    size = _translated(S3Storage.size)
