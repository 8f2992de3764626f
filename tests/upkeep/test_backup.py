import hashlib
import io
import json
import shutil
import sqlite3
import tarfile
import tracemalloc
from contextlib import closing
from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.db import connection
from django.utils import timezone

from recognition import housekeeping
from recognition.curation import trash
from recognition.errors import UserError
from recognition.jobs import control, kinds
from recognition.models import Collection, Job, Query, Worker
from recognition.storage import deletion, originals
from recognition.system import machine
from recognition.upkeep import archive, backup, restore, tables
from tests.pictures import textured

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def image(add_image):
    return add_image(
        textured(0, (64, 64)), "mug", extra={"é": "2026-01-02", "n": "1.5"}, fingerprint=b"\x00\xff"
    )


@pytest.fixture
def saved(image, tmp_path):
    return backup.write(tmp_path / "site.tar").path


def rows():
    return {
        name: list(model._base_manager.order_by("pk").values()) for name, model in tables.current().items()
    }


def flip_a_byte(path, name):
    with tarfile.open(path) as tar:
        offset = tar.getmember(name).offset_data
    content = bytearray(path.read_bytes())
    content[offset + 1] ^= 1
    path.write_bytes(content)


def test_a_restored_site_is_the_one_saved(image, collection, add_image, data_dir, settings, tmp_path):
    query = Query.objects.create(collection=collection, width=1, height=1)
    default_storage.save(originals.query_name(query), io.BytesIO(b"asked"))
    deleted = add_image(textured(1, (64, 64)))
    deleted_id = deleted.pk
    deleted.delete()
    before = rows()
    path = backup.write(tmp_path).path
    assert path.stat().st_mode & 0o077 == 0
    Collection.objects.all().delete()
    shutil.rmtree(data_dir / "files")
    default_storage.save("exports/1.zip", io.BytesIO(b"of the site that is replaced"))
    restore.restore(path, replace=True)
    assert rows() == before
    with originals.open_file(image) as file, originals.open_file(query) as asked:
        assert (originals.content_hash(file), asked.read()) == (image.content_hash, b"asked")
    assert not default_storage.exists("exports/1.zip")
    assert (data_dir / "secret-key").read_text() == settings.SECRET_KEY
    assert add_image(textured(2, (64, 64))).pk > deleted_id


def test_it_is_of_one_moment_while_the_site_goes_on(image, collection, tmp_path, monkeypatch):
    dump, add_file = tables.dump, backup._add_file

    def dump_while_another_writes(model, file):
        with closing(sqlite3.connect(connection.settings_dict["NAME"], timeout=0)) as other, other:
            other.execute("UPDATE recognition_image SET name = 'renamed'")
        dump(model, file)

    def add_after_deleting(*arguments):
        trash.delete_collection(collection, "Shop")
        housekeeping.tidy()
        return add_file(*arguments)

    connection.cursor().execute("PRAGMA journal_mode=WAL")
    monkeypatch.setattr(tables, "dump", dump_while_another_writes)
    monkeypatch.setattr(backup, "_add_file", add_after_deleting)
    written = backup.write(tmp_path)
    held = {name: file.read() for name, file in archive.members(written.path)}
    assert b"photo.jpg" in held["database/recognition_image.jsonl"]
    name = f"files/{originals.original_name(image.content_hash)}"
    assert hashlib.sha256(held[name]).hexdigest() == image.content_hash
    assert f"{image.content_hash}  {name}\n".encode() in held["SHA256SUMS"]


def test_a_backup_that_fails_leaves_nothing(image, tmp_path):
    def fill_the_disk(count):
        raise OSError(28, "No space left on device")

    with pytest.raises(OSError, match="No space"):
        backup.write(tmp_path, fill_the_disk)
    assert (list(tmp_path.iterdir()), deletion.is_held()) == ([], False)


def test_neither_an_empty_site_nor_a_damaged_one_pushes_out_good_backups(image, owner, tmp_path):
    old = [tmp_path / name for name in ("treesight-20200101T000000Z.tar", "treesight-mine.tar")]
    for path in old:
        path.touch()
    with originals.open_file(image) as file:
        content = file.read()
    default_storage.delete(originals.original_name(image.content_hash))
    with pytest.raises(SystemExit, match="4"):
        call_command("backup", tmp_path, keep=1)
    (newest,) = set(tmp_path.iterdir()) - set(old)
    newest.rename(tmp_path / "treesight-20210101T000000Z.tar")
    assert old[0].exists()
    originals.save(io.BytesIO(content))
    call_command("backup", tmp_path, keep=2)
    assert [path.exists() for path in old] == [False, True]
    Collection.objects.all().delete()
    owner.delete()
    with pytest.raises(CommandError, match="no user and no collection"):
        call_command("backup", tmp_path / "empty.tar")


def test_a_site_with_data_is_replaced_only_when_told_and_stopped(saved):
    with pytest.raises(UserError, match="holds data already"):
        restore.restore(saved)
    with machine.serving(), pytest.raises(UserError, match="is running"):
        restore.restore(saved, replace=True)
    Worker.objects.create(name="worker", queue="imports", seen_at=timezone.now() + timedelta(hours=1))
    with pytest.raises(UserError, match="is running"):
        restore.restore(saved, replace=True)
    with pytest.raises(UserError, match="exists already"):
        backup.write(saved)


def test_damage_is_named_before_anything_changes(saved, image):
    name = f"files/{originals.original_name(image.content_hash)}"
    flip_a_byte(saved, name)
    with pytest.raises(UserError, match=name):
        restore.restore(saved, replace=True)
    assert restore.verify(saved, skip_damaged=True) == [name]
    flip_a_byte(saved, "database/recognition_image.jsonl")
    with pytest.raises(UserError, match="another backup"):
        restore.verify(saved, skip_damaged=True)
    whole = saved.read_bytes()
    for content in (whole[: len(whole) // 1024 * 512], whole[:700], b"", b"text"):
        saved.write_bytes(content)
        with pytest.raises(UserError, match="cut short"):
            restore.verify(saved)


@pytest.mark.parametrize("newer", [{"format": 2}, {"migrations": [["recognition", "9999_later"]]}])
def test_a_newer_release_s_backup_is_refused(saved, tmp_path, newer):
    with archive.writing(tmp_path / "newer.tar") as writer:
        writer.add_text(
            archive.HEADER, json.dumps(archive.read_header(saved).model_dump(mode="json") | newer)
        )
    with pytest.raises(UserError, match="newer Treesight"):
        restore.verify(tmp_path / "newer.tar")


def test_a_restore_that_fails_leaves_the_site_as_it_was(saved, collection, monkeypatch):
    def fill_the_disk(*arguments):
        raise OSError(28, "No space left on device")

    collection.classes.create(name="added since")
    before = rows()
    monkeypatch.setattr(default_storage._wrapped, "_save", fill_the_disk)
    with pytest.raises(CommandError, match="No space"):
        call_command("restore", saved, replace=True)
    assert rows() == before


def test_an_older_schema_is_migrated_and_its_jobs_begin_again(image, collection, tmp_path):
    job = control.enqueue(kinds.TRAIN, collection)
    job.steps.update(state=Job.State.RUNNING, round=3)
    path = backup.write(tmp_path).path
    header = archive.read_header(path)
    # The last of Django's own migrations for users lengthens a column.
    older = {**dict(header.migrations), "auth": "0011_update_proxy_permissions"}
    with archive.writing(tmp_path / "older.tar") as writer:
        writer.add_text(
            archive.HEADER, header.model_copy(update={"migrations": [*older.items()]}).model_dump_json()
        )
        for name, file in archive.members(path):
            if name not in (archive.HEADER, archive.CHECKSUMS):
                writer.add(name, file)
    collection.memberships.all().delete()
    restore.restore(tmp_path / "older.tar", replace=True)
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1 FROM django_migrations WHERE app = 'auth' AND name LIKE '0012%'")
        assert cursor.fetchall()
    assert collection.memberships.get().user.username == "owner"
    assert list(job.steps.values_list("state", "round")) == [(Job.State.QUEUED, 0)]


def test_memory_does_not_grow_with_the_number_of_files(tmp_path):
    def peak(count):
        tracemalloc.start()
        with archive.writing(tmp_path / f"{count}.tar") as writer:
            for number in range(count):
                writer.add_text(f"files/{number}", "content")
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    # The checksums are copied in blocks, which these few do not fill.
    assert peak(1000) - peak(100) < 900 * 120
