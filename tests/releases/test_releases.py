"""What any release has stored, this one opens whole."""

import json
import tarfile
from pathlib import Path

import pytest

from recognition.upkeep import archive
from tests.servers import Site, new_database

RELEASES = sorted(Path(__file__).parent.glob("*.tar.xz"))


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def release(request, tmp_path):
    with tarfile.open(request.param) as tar:
        tar.extractall(tmp_path / "release", filter="data")
    return tmp_path / "release"


def tour(site, release):
    site.python(f"from tests.releases import tour; tour.take({str(release / 'facts.json')!r})")


def rows(backup):
    tables = ((name, file) for name, file in archive.members(backup) if name.startswith(archive.TABLES))
    return {name: list(map(json.loads, file)) for name, file in tables}


def test_there_is_a_release_to_open():
    assert RELEASES


@pytest.mark.servers
def test_its_data_folder_opens(release):
    tour(Site(release), release)


@pytest.mark.servers
def test_its_models_are_retrained_and_stay_for_a_rollback(release):
    Site(release).python("from tests.releases import tour; tour.upgrade()")


def test_its_backup_moves_from_sqlite_to_postgresql_and_back(release, postgres, tmp_path):
    moved = Site(tmp_path / "moved", DATABASE_URL=new_database(postgres))
    assert moved.command("restore", release / "backup.tar").stderr == ""
    moved.command("backup", tmp_path / "postgresql.tar")
    tour(moved, release)
    back = Site(tmp_path / "back")
    back.command("restore", tmp_path / "postgresql.tar")
    back.command("backup", tmp_path / "sqlite.tar")
    assert rows(tmp_path / "sqlite.tar") == rows(tmp_path / "postgresql.tar")
    first, last = map(archive.read_header, (release / "backup.tar", tmp_path / "sqlite.tar"))
    assert last.counters["recognition_image"] == first.counters["recognition_image"] > first.images
    moved.command("restore", tmp_path / "sqlite.tar", "--replace")
