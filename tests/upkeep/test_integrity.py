import io
import sqlite3
from contextlib import closing

import pytest
from django.core.files.storage import default_storage, storages
from django.core.management import call_command

from recognition import access
from recognition.indexing import index_new_images
from recognition.models import Image, Query
from recognition.searching.search import search
from recognition.storage import folders, originals, previews
from recognition.upkeep import backup, integrity
from tests.pictures import encoded, textured
from tests.servers import Site


def status(*words):
    try:
        call_command("check_data", *words)
    except SystemExit as stop:
        return stop.code
    return 0


def spoil(image):
    default_storage.save(originals.original_name(image.content_hash), io.BytesIO(b"rotten"))


@pytest.mark.django_db(transaction=True)
def test_lost_originals_come_back_from_a_search_a_backup_or_a_folder(add_image, collection, tmp_path, capsys):
    asked, saved = (add_image(textured(seed, (64, 64)), name=f"{seed}.jpg") for seed in range(2))
    path = backup.write(tmp_path).path
    later = add_image(textured(2, (64, 64)))
    (tmp_path / "camera.jpg").write_bytes(encoded(textured(2, (64, 64))))
    query = Query.objects.create(collection=collection, content_hash=asked.content_hash, width=1, height=1)
    with originals.open_file(asked) as file:
        default_storage.save(originals.query_name(query), file)
    assert status() == 0
    spoil(asked)
    assert (status("--quick"), status()) == (0, 3)
    spoil(saved)
    default_storage.delete(originals.original_name(later.content_hash))
    assert status() == 4
    assert f"“1.jpg” (image {saved.pk} of “Shop”) is damaged" in capsys.readouterr().out
    assert status("--repair", "--from", path) == 4
    assert [finding.lost_file for finding in integrity.check()] == [later.content_hash]
    assert status("--repair", "--from", tmp_path) == 0
    assert collection.images.count() == 3


def test_small_faults_are_mended_and_a_file_in_place_is_left_to_a_person(add_image, collection, owner):
    image, in_place = (add_image(textured(seed, (64, 64)), "mug") for seed in range(2))
    Image.objects.filter(pk=in_place.pk).update(source_path="/share/gone.jpg")
    foreign = access.create_collection("Other", owner).classes.create(name="cup")
    Image.objects.filter(pk=image.pk).update(image_class=foreign)
    Query.objects.create(collection=collection, width=1, height=1)
    storages["derived"].save(f"previews/400/{image.content_hash[:2]}/{image.content_hash}.jpg", io.BytesIO())
    outcome = integrity.repair()
    assert len(outcome.repaired) == 3
    assert ["/share/gone.jpg" in finding.remedy for finding in outcome.remaining] == [True]
    assert collection.classes.get(name="cup").images.get() == image
    with previews.open_preview(image) as file:
        assert file.read()


def test_a_damaged_segment_is_indexed_again_and_a_damaged_model_retrained(trained, add_image, monkeypatch):
    def cut_short(name):
        next(folders.local(name).rglob("*.npy")).write_bytes(b"")

    def found(seed):
        result = search(trained, io.BytesIO(encoded(textured(seed))))
        return result.match, result.version

    monkeypatch.setattr("recognition.system.machine.cores", lambda: 1)
    add_image(textured(7), "vase")
    trained.jobs.all().delete()
    assert ["cannot find 1 image" in finding.text for finding in integrity.check()] == [True]
    index_new_images(trained)
    cut_short(trained.active_version.segments.get().folder)
    assert (len(integrity.repair().repaired), found(7)) == (1, ("vase", 1))
    cut_short(trained.active_version.folder)
    outcome = integrity.repair()
    assert (len(outcome.repaired), outcome.remaining, found(7)) == (1, [], ("vase", 2))


@pytest.mark.django_db(transaction=True)
@pytest.mark.servers
def test_a_ruined_database_is_reported_and_restored_over(add_image, tmp_path):
    add_image(textured(0, (64, 64)))
    path, site = backup.write(tmp_path).path, Site(tmp_path)
    site.data.mkdir()
    (site.data / "treesight.sqlite3").write_bytes(b"ruined" * 1000)
    assert "not a database" in site.command("check_data", check=False).stderr
    site.command("restore", path, "--replace")
    assert (site.data / "treesight.sqlite3.damaged").exists()
    with closing(sqlite3.connect(site.data / "treesight.sqlite3")) as restored:
        assert restored.execute("SELECT name FROM recognition_image").fetchall() == [("photo.jpg",)]
        assert restored.execute("PRAGMA journal_mode").fetchone() == ("wal",)
