import pytest

from recognition.importing import ImportOptions, folders
from recognition.jobs import kinds
from recognition.jobs.inline import run_here
from tests.files import write


@pytest.fixture
def take(collection, tmp_path):
    """Writes files to a folder, and imports that folder or `path`."""

    def run(contents=None, in_place=False, path=tmp_path, into=collection, **options):
        write(path, contents or {})
        record = folders.prepare(into, path, ImportOptions(**options), in_place)
        run_here(kinds.IMPORT, into, kinds.ImportArguments(import_id=record.pk))
        record.refresh_from_db()
        return record

    return run
