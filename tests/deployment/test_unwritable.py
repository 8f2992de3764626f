"""Commands on a data folder that takes no writes."""

import os
import resource
import subprocess
import tarfile

import pytest

from tests.pictures import write_folder
from tests.servers import MANAGE, Site, program

pytestmark = pytest.mark.servers


def bound_by_permissions(site, *words):
    as_anyone = [program("setpriv"), "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    words = [*as_anyone, *MANAGE, *map(str, words)]
    return subprocess.run(words, env=site.environment, capture_output=True, text=True, timeout=600)


def on_a_full_disk(site, *words):
    def allow_no_bytes():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    options = {"capture_output": True, "text": True, "timeout": 600, "preexec_fn": allow_no_bytes}
    return subprocess.run([*MANAGE, *words], env=site.environment, **options)


@pytest.fixture
def read_only():
    """Takes away the right to write to a folder, until the test ends."""
    folders = []

    def protect(folder):
        folders.append(folder)
        subprocess.run(["chmod", "-R", "a-w", folder], check=True)

    yield protect
    for folder in folders:
        subprocess.run(["chmod", "-R", "u+w", folder], check=True)


def refusal(site, reason):
    return 1, f"Treesight cannot write to its data folder, {site.data}: {reason}.\n"


def test_a_full_disk_at_start_gets_one_sentence(tmp_path):
    site = Site(tmp_path)
    first = on_a_full_disk(site, "serve", "--port=0")
    site.command("check_data")
    later = on_a_full_disk(site, "serve", "--port=0")
    assert {(done.returncode, done.stderr) for done in (first, later)} == {refusal(site, "File too large")}


@pytest.mark.parametrize("killed", [False, True])
def test_a_read_only_folder_is_not_served_but_is_backed_up(tmp_path, read_only, killed):
    site = Site(tmp_path / "what?")
    site.command("import_images", "Shop", write_folder(tmp_path / "photos"))
    # A process that is killed leaves its last changes in SQLite's log.
    site.python(f"import os; Collection.objects.update(name='Renamed'); {killed} and os._exit(0)")
    assert (site.data / "treesight.sqlite3-wal").exists() == killed
    read_only(site.data)
    served = bound_by_permissions(site, "serve", "--port=0")
    assert (served.returncode, served.stderr) == refusal(site, "Permission denied")
    backup = bound_by_permissions(site, "backup", tmp_path / "site.tar")
    assert backup.returncode == 0 and "6 images" in backup.stdout, backup.stderr
    with tarfile.open(tmp_path / "site.tar") as archive:
        assert b"Renamed" in archive.extractfile("database/recognition_collection.jsonl").read()
