import io
import os
import time
from dataclasses import replace
from datetime import timedelta

import pytest
from django.core.files.storage import default_storage, storages
from django.utils import timezone

from recognition import housekeeping
from recognition.curation import boxes, changes, images, trash
from recognition.importing import staging
from recognition.jobs import control, kinds
from recognition.models import Image, Query
from recognition.searching import queries
from recognition.storage import deletion, features, originals, previews
from recognition.storage.deletion import holding_files
from recognition.vision.features import sift
from tests.pictures import textured

LONG_AGO = timezone.now() - timedelta(days=91)


def files(folder):
    return {path for path in folder.rglob("*") if path.is_file() and path.name != deletion.OWNER}


def age(folder):
    for path in files(folder):
        os.utime(path, (time.time() - 2 * 86400,) * 2)


@pytest.fixture
def image(add_image):
    """With a preview and cached features."""
    image = add_image(textured(0, (96, 96)), "mug")
    previews.open_preview(image).close()
    default = features.folder_of(sift.EXTRACTOR)
    storages["derived"].save(f"{default}/{image.content_hash[:2]}/{image.content_hash}", io.BytesIO())
    return image


def test_a_deleted_collection_leaves_no_file(image, collection, data_dir):
    query = Query.objects.create(collection=collection, width=1, height=1)
    default_storage.save(originals.query_name(query), io.BytesIO(b"picture"))
    age(data_dir)
    assert len(files(data_dir)) == 4
    trash.delete_collection(collection, "Shop")
    housekeeping.tidy()
    assert files(data_dir) == set()


def test_nothing_is_deleted_under_a_backup(image, collection, data_dir):
    query = Query.objects.create(collection=collection, width=1, height=1)
    default_storage.save(originals.query_name(query), io.BytesIO(b"picture"))
    staging.save_piece(7, 0, 0, 5, io.BytesIO(b"piece"))
    storages["models"].save("1-old/manifest.json", io.BytesIO())
    age(data_dir)
    before = files(data_dir)
    with holding_files():
        queries.delete(Query.objects.all())
        trash.delete_collection(collection, "Shop")
        housekeeping.tidy()
        assert files(data_dir) > before
    housekeeping.tidy()
    assert files(data_dir) == set()


def test_the_hold_of_a_killed_backup_lapses(data_dir):
    default_storage.save(f"{deletion.HOLDS}/killed", io.BytesIO())
    assert deletion.is_held()
    age(data_dir)
    assert not deletion.is_held()


def test_a_site_on_the_wrong_database_deletes_nothing(image, data_dir, monkeypatch, caplog):
    storages["models"].save("1-old/manifest.json", io.BytesIO())
    deletion.sweep()
    age(data_dir)
    before = files(data_dir)
    Image.objects.all().delete()
    monkeypatch.setattr(deletion, "_database_id", lambda: b"another")
    deletion.sweep()
    housekeeping.tidy()
    assert files(data_dir) == before
    assert "another database" in caplog.text


def test_a_stray_is_kept_for_an_import_that_may_yet_write_its_row(image, collection, data_dir):
    before = files(data_dir)
    taken, _ = (originals.save(io.BytesIO(content)) for content in (b"taken", b"abandoned"))
    default_storage.save("originals/ab/draft-killed", io.BytesIO())
    age(data_dir)
    importing = control.enqueue(kinds.IMPORT, collection, kinds.ImportArguments(import_id=0))
    deletion.sweep()
    deletion.delete_released()
    assert len(files(data_dir) - before) == 2
    collection.images.create(content_hash=taken, width=1, height=1)
    control.cancel(importing)
    deletion.delete_released()
    assert files(data_dir) == before | {data_dir / "files" / originals.original_name(taken)}


def test_features_stay_while_the_defaults_or_a_model_use_them(image, collection, data_dir, monkeypatch):
    older, oldest = (replace(sift.EXTRACTOR, side=side) for side in (111, 112))
    before = files(data_dir)
    names = [f"{features.folder_of(each)}/ab/{'ab' * 32}" for each in (older, oldest)]
    for name in names:
        storages["derived"].save(name, io.BytesIO())
    collection.versions.create(
        number=1, settings={}, image_count=1, class_count=1, size=1, duration=timedelta()
    )
    monkeypatch.setattr(deletion, "_extractors_of", lambda folder: [older])
    deletion.sweep()
    assert files(data_dir) == before | {data_dir / "cache" / names[0]}


def test_old_trash_goes_but_for_what_an_undo_or_a_rescan_needs(collection, add_image, settings):
    old, recent, boxed, in_place = (add_image(textured(seed, (96, 96)), "mug") for seed in range(4))
    Image.objects.filter(pk=in_place.pk).update(source_path="/share/a.jpg", source_mtime_ns=1)
    drawing = boxes.replace(boxed, [boxes.LabelledBox("mug", (0, 0, 0.5, 0.5))])
    Image.objects.exclude(pk=recent.pk).update(trashed_at=LONG_AGO)
    images.trash(collection, [recent.pk])
    settings.TRASH_DAYS = 0
    trash.delete_old()
    assert collection.images.filter(pk=old.pk).exists()
    settings.TRASH_DAYS = 90
    trash.delete_old()
    assert set(collection.images.all()) == {recent, boxed, in_place}
    changes.undo(drawing)
