"""Release 0.1.0 kept imports and batch searches in one table."""

import io
import json
import subprocess
import sys

import pytest

from tests.servers import Site, new_database

FINISHED, HALF_SENT, FOLDER, BATCH, HALF_SENT_BATCH, DELETED = 3, 4, 6, 7, 9, 12


@pytest.mark.servers
@pytest.mark.parametrize("vendor", ["sqlite", "postgresql"])
def test_imports_and_batch_searches_keep_their_ids_files_and_privacy(vendor, request, tmp_path):
    database = (
        {"DATABASE_URL": new_database(request.getfixturevalue("postgres"))} if vendor != "sqlite" else {}
    )
    environment = Site(tmp_path, **database).environment
    environment["DJANGO_SETTINGS_MODULE"] = "searchsite.settings"
    code = f"import django; django.setup(); import {__name__} as test; test.restore(); test.check()"
    done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def restore():
    """As a backup is restored: into the release's own tables, which are then migrated."""
    from django.core.files.base import ContentFile
    from django.core.files.storage import default_storage
    from django.utils import timezone

    from recognition.importing import staging
    from recognition.system import database
    from recognition.upkeep import tables

    others = [each for each in tables.latest_migrations() if each[0] != "recognition"]
    with tables.rebuilding([*others, ("recognition", "0007_image_hash_index")]) as old:
        sender = old["auth_user"].objects.create(username="sender", is_superuser=True)
        old["auth_user"].objects.create(username="admin", is_superuser=True)
        shop = old["recognition_collection"].objects.create(name="Shop")
        for pk, fields in {
            FINISHED: {"finished_at": timezone.now(), "notes": ["A note."]},
            HALF_SENT: {"listing_hash": "a"},
            FOLDER: {"source": "/photos", "in_place": True},
            BATCH: {"is_search": True, "finished_at": timezone.now()},
            HALF_SENT_BATCH: {"is_search": True, "listing_hash": "b"},
        }.items():
            old["recognition_import"].objects.create(pk=pk, collection=shop, created_by=sender, **fields)
        old["recognition_importfile"].objects.create(run_id=FINISHED, path="mug.jpg", outcome="added")
        for pk in (HALF_SENT, HALF_SENT_BATCH):
            old["recognition_uploadedfile"].objects.create(upload_id=pk, index=0, path="cup.jpg", size=10)
            staging.save_piece(pk, 0, 0, pk, io.BytesIO(bytes(pk)))
        database.raise_counters({"recognition_import": DELETED})
    results = {
        "format": 1,
        "rows": [{"file": "query.jpg", "result": "match", "match": "Mug", "confidence": 0.9}],
    }
    default_storage.save(f"batches/{BATCH}.json", ContentFile(json.dumps(results).encode()))
    database.migrate()


def check():
    from django.contrib.auth.models import User
    from django.test import Client

    from recognition import batch_search, importing
    from recognition.models import BatchSearch, Collection, Import

    importing.uploads.tidy()
    batch_search.tidy()
    imports, batches = Import.objects.in_bulk(), BatchSearch.objects.in_bulk()
    states = [{pk: each.state for pk, each in rows.items()} for rows in (imports, batches)]
    assert states[0] == {FINISHED: "done", HALF_SENT: "receiving", FOLDER: "failed"}
    assert states[1] == {BATCH: "done", HALF_SENT_BATCH: "receiving"}
    assert (imports[FOLDER].source, imports[FOLDER].in_place) == ("/photos", True)
    assert (imports[FINISHED].notes, imports[FINISHED].files.get().path) == (["A note."], "mug.jpg")
    assert [row.match for row in batch_search.rows(batches[BATCH])] == ["Mug"]
    for upload in (imports[HALF_SENT], batches[HALF_SENT_BATCH]):
        assert importing.missing_files(upload) == [(0, upload.pk)]

    client = Client(headers={"host": "localhost"})
    urls = [f"/imports/{FINISHED}/", f"/batches/{BATCH}/", f"/imports/{BATCH}/", f"/batches/{FINISHED}/"]
    for name, statuses in {"sender": [200, 200, 404, 404], "admin": [200, 404, 404, 404]}.items():
        client.force_login(User.objects.get(username=name))
        assert [client.get(url).status_code for url in urls] == statuses
    assert BatchSearch.objects.create(collection=Collection.objects.get()).pk > DELETED
