"""An upload whose files all arrive in one request."""

import secrets
import time
from collections.abc import Sequence

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile

from recognition.importing import uploads
from recognition.models import Collection, Import, Job
from recognition.sources.options import ImportOptions

POLL_SECONDS = 0.05


def send(
    collection: Collection,
    user: User,
    files: Sequence[UploadedFile],
    options: ImportOptions,
    is_search: bool = False,
) -> Import:
    # A date of its own keeps it from being taken for another upload of the same names and sizes.
    unique = secrets.randbits(62)
    listing = [
        uploads.Announced(path=file.name or "", size=file.size or 0, modified=unique) for file in files
    ]
    upload = uploads.start_upload(collection, user, listing, options, is_search)
    uploads.receive(upload, (uploads.Piece(index, 0, file) for index, file in enumerate(files)))
    uploads.finish_upload(upload)
    return upload


def wait(upload: Import, seconds: float) -> Import:
    """Returns when its job has ended or the time is up, with `upload` brought up to date."""
    deadline = time.monotonic() + seconds
    while Job.objects.active().filter(pk=upload.job_id or 0).exists() and time.monotonic() < deadline:
        _pause()
    upload.refresh_from_db()
    return upload


def _pause() -> None:
    time.sleep(POLL_SECONDS)
