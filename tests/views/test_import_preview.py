import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from pytest_django.asserts import assertContains

from recognition import importing
from recognition.curation import changes
from recognition.importing import uploads
from recognition.models import Import
from recognition.teams import tokens
from tests.files import photo

TABLE = "file,class,Maker\na.jpg,café,<b>Acme</b>\nb.jpg,thé,Bolt\ngone.jpg,thé,Bolt"
FILES = {"a.jpg": photo(0), "b.jpg": photo(1), "t.csv": TABLE.encode("cp1252")}


def labels(collection):
    return list(collection.images.live().order_by("name").values_list("image_class__name", flat=True))


def shown():
    return importing.waiting_preview(Import.objects.first())


@pytest.fixture
def press(as_owner, run_jobs):
    def post(action, **fields):
        waiting = Import.objects.first()
        response = as_owner.post(
            reverse(action, args=[waiting.pk]), {"seen": waiting.job_id, **fields}, follow=True
        )
        run_jobs()
        return response

    return post


def test_what_is_imported_is_what_was_last_shown(as_owner, collection, upload, press):
    page = as_owner.get(upload(FILES))
    for text in ("café", "&lt;b&gt;Acme", "data:image/jpeg", "Not used: 1 row.", "gone.jpg"):
        assertContains(page, text)
    first_job = Import.objects.get().job_id
    press("import_revise", table_encoding="cp1251")
    assert list(shown().classes) == ["cafй", "thй"]
    press("import_confirm", label_column="Maker")
    assert (list(shown().classes), labels(collection)) == (["<b>Acme</b>", "Bolt"], [])
    press("import_revise", back="1")
    press("import_revise", back="1")
    assert (list(shown().classes), shown().earlier) == (["café", "thé"], [])
    assertContains(press("import_confirm", seen=first_job), "has changed since you saw it")
    assertContains(press("import_confirm", layout="sideways"), "not one of the choices")
    press("import_confirm")
    assert labels(collection) == ["café", "thé"]
    assertContains(press("import_confirm"), "not waiting")
    assertContains(press("import_undo"), "This import was undone")
    assert labels(collection) == []


def test_a_change_that_fails_leaves_the_last_preview(collection, upload, press):
    upload(FILES | {"u.csv": "file,Note\na.jpg,\x8e".encode("latin-1")})
    before = shown().options
    press("import_revise", table_encoding="cp1253")
    assert ("cannot be read as cp1253" in shown().error, shown().options) == (True, before)
    press("import_confirm")
    assert labels(collection) == ["café", "thé"]


def test_a_dropped_folder_is_no_class_until_that_is_chosen(collection, upload, press):
    upload({"holiday/IMG_1.jpg": photo(0)})
    assert shown().summary == "1 image, with no class."
    press("import_revise", layout="folders")
    press("import_confirm")
    assert labels(collection) == ["holiday"]


def test_the_api_previews_when_asked_to(client, owner, collection, run_jobs):
    client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {tokens.create(owner, 'test')}"
    files = [SimpleUploadedFile(name, content) for name, content in FILES.items()]
    started = client.post(f"/api/v1/collections/{collection.pk}/imports", {"files": files, "preview": True})
    address = f"/api/v1/imports/{started.json()['id']}"
    run_jobs()
    client.post(f"{address}/preview", {"settings": {"label_column": "Maker"}}, "application/json")
    run_jobs()
    waiting = client.get(address).json()
    assert (waiting["state"], waiting["preview"]["samples"][1]["label"]) == ("asking", "Bolt")
    client.post(f"{address}/confirm", {"job_id": waiting["job_id"]}, "application/json")
    run_jobs()
    assert labels(collection) == ["<b>Acme</b>", "Bolt"]
    assert client.post(f"{address}/undo").json()["is_undone"]


def test_conflicts_are_settled_by_the_pair_or_all_at_once(as_owner, collection, upload):
    upload({f"{number}.jpg": photo(number) for number in range(5)}, label="mug")
    upload(
        {
            f"{folder}/{number}.jpg": photo(number)
            for number, folder in enumerate(["cup", "cup", "jar", "pot"])
        }
    )
    page = as_owner.get(reverse("conflicts", args=[collection.pk]))
    assertContains(page, "2 in “mug” came as “cup”")
    upload({"4.jpg": photo(4)}, label="late")
    url, seen = reverse("settle_conflicts", args=[collection.pk]), {"last": page.context["last"].pk}
    as_owner.post(url, seen | {"keep": "old", "held": "mug", "label": "cup"})
    as_owner.post(url, seen | {"keep": "new"})
    assert labels(collection) == ["mug", "mug", "jar", "pot", "mug"]
    changes.undo(collection.changes.first())
    assert (set(labels(collection)), importing.conflicts(collection).count()) == ({"mug"}, 3)


def test_a_folder_that_has_gained_a_file_sends_only_what_is_missing(as_owner, collection, announce, upload):
    files = {"b.jpg": photo(1), "c.jpg": photo(2), "d.jpg": photo(3)}
    first = announce(files).json()
    pieces = {f"{index}:0": SimpleUploadedFile("piece", photo(index + 1)) for index in (0, 2)}
    as_owner.post(first["pieces"], pieces)
    del files["d.jpg"]
    assert [gap["index"] for gap in announce({"a.jpg": photo(0)} | files).json()["missing"]] == [0, 2]
    assert as_owner.post(first["pieces"], {"1:0": SimpleUploadedFile("piece", photo(2))}).status_code == 404
    uploads.tidy()
    files = {"a.jpg": photo(0), "aa.jpg": photo(4)} | files
    assert [gap["index"] for gap in announce(files).json()["missing"]] == [0, 1, 3]
    upload(files, layout="none")
    assert dict(collection.images.values_list("name", "file_size")) == {
        name: len(files[name]) for name in files
    }
    assert Import.objects.count() == 1
