"""Trouble on the server must stop an import, and never pass for a bad file."""

import errno
import io

import pytest
from django.core.files.storage import default_storage

from recognition import importing
from recognition.importing import Announced, Piece
from recognition.jobs import control
from recognition.jobs.inline import run_to_end
from recognition.models import Job
from recognition.system.outages import Outage
from tests.files import photo, zipped

PHOTOS = {"mug/a.jpg": photo(0), "pot/b.jpg": photo(1)}
UPLOADS = {
    "image": PHOTOS,
    "zip": {"set.zip": zipped(PHOTOS)},
    "table": {"labels.csv": b"file,class\na.jpg,mug\n", **PHOTOS},
}


@pytest.mark.parametrize("error", [Outage("It is away."), OSError(errno.EMFILE, "Too many open files")])
@pytest.mark.parametrize("kind", UPLOADS)
def test_the_upload_is_kept_for_another_try(collection, owner, monkeypatch, kind, error):
    contents = UPLOADS[kind]
    announced = [Announced(path=path, size=len(data)) for path, data in contents.items()]
    upload = importing.start_upload(collection, owner, announced)
    importing.receive(upload, [Piece(at, 0, io.BytesIO(data)) for at, data in enumerate(contents.values())])
    importing.finish_upload(upload)
    job, real_open = upload.job, default_storage.open

    def open_all_but_the_first(name, *mode):
        if name.startswith(f"uploads/{upload.pk}/0-"):
            raise error
        return real_open(name, *mode)

    with monkeypatch.context() as patch:
        patch.setattr(default_storage, "open", open_all_but_the_first)
        run_to_end(job)
    job.refresh_from_db()
    assert job.state == Job.State.FAILED and error.args[-1] in job.error
    control.retry(job)
    run_to_end(job)
    assert collection.images.count() == 2
    assert not upload.files.filter(outcome="failed").exists()
