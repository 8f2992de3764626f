import csv
import io
import zipfile
from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone
from pytest_django.asserts import assertContains

from recognition import access, batch_search
from recognition.curation import changes, offers
from recognition.importing import uploads
from recognition.models import BatchSearch, Import, Membership, Query, Role
from tests.pictures import another_view, encoded, textured
from tests.records import fill


@pytest.fixture
def send(client, teammate, trained, run_jobs):
    """Sends {path: bytes} as a viewer, as the page's script does, and gives the batch."""
    client.force_login(teammate)

    def run(files):
        listing = {"files": [{"path": path, "size": len(content)} for path, content in files.items()]}
        started = client.post(reverse("batch_start", args=[trained.pk]), listing, "application/json").json()
        contents = list(files.values())
        pieces = {
            f"{gap['index']}:0": SimpleUploadedFile("x", contents[gap["index"]]) for gap in started["missing"]
        }
        client.post(started["pieces"], pieces)
        uploads.tidy()
        url = client.post(started["finish"]).json()["url"]
        run_jobs()
        assert client.get(url).status_code == 200
        return batch_search.own(teammate).first()

    return run


def photo(seed):
    return encoded(another_view(textured(seed)))


def test_a_zip_gives_a_row_for_each_file_and_no_formula(client, trained, send):
    trained.classes.filter(name="mug").update(name="=1+1")
    fill(trained.classes.get(name="=1+1"), {"@price": "-5"})
    files = {"+a.jpg": photo(0), "b.jpg": photo(7), "c.jpg": b"broken", "d.txt": b"note", ".DS_Store": b"x"}
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    batch = send({"photos.zip": packed.getvalue()})
    text = client.get(reverse("batch_csv", args=[batch.pk])).getvalue().decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(text)))
    assert [(row["file"], row["result"], row["match"], bool(row["reason"])) for row in rows] == [
        ("'+a.jpg", "match", "'=1+1", False),
        ("b.jpg", "no match", "", True),
        ("c.jpg", "unreadable", "", True),
        ("d.txt", "skipped", "", True),
    ]
    assert (rows[0]["class 1"], rows[0]["'@price"]) == ("'=1+1", "'-5")
    assert (trained.images.count(), default_storage.listdir("uploads")[0]) == (6, [])


def test_a_batch_is_private_and_expires(client, owner, trained, send, settings):
    batch = send({"mine/a.jpg": photo(1), "mine/raw.cr2": b"raw"})
    assert [row.result for row in batch_search.rows(batch)] == ["match", "skipped"]
    client.force_login(owner)
    for name in ("batch", "batch_csv", "import"):
        assert client.get(reverse(name, args=[batch.pk])).status_code == 404
    for name in ("batch_delete", "batch_answer", "upload_pieces", "upload_finish"):
        assert client.post(reverse(name, args=[batch.pk])).status_code == 404
    assert not Import.objects.filter(collection=trained).exists()
    batch_search.tidy()
    assert default_storage.listdir("batches")[1]
    BatchSearch.objects.update(created_at=timezone.now() - timedelta(days=settings.QUERY_DAYS + 1))
    batch_search.tidy()
    assert not default_storage.listdir("batches")[1]


def test_a_broken_zip_says_so(send):
    batch = send({"photos.zip": b"not a zip"})
    assert (batch.state, "zip" in batch.error) == ("failed", True)


def test_a_photo_opens_into_its_result_and_goes_with_the_batch(client, trained, teammate, send, monkeypatch):
    monkeypatch.setattr(batch_search, "PHOTOS_KEPT", 2)
    batch = send({"c.jpg": photo(2), "b.jpg": photo(1), "a.jpg": photo(0)})
    first, second, third = batch_search.rows(batch)
    assert (third.match, third.search_id) == ("lamp", None)
    assertContains(
        client.get(reverse("batch", args=[batch.pk])), reverse("query_thumbnail", args=[first.search_id])
    )
    assert client.get(reverse("query_thumbnail", args=[first.search_id])).status_code == 200
    page = client.get(reverse("result", args=[first.search_id]))
    assert page.context["result"].match == "mug"
    assert page.context["in_batch"] == {"previous": None, "next": second.search_id}
    assert not access.history(teammate, trained).exists()
    client.post(reverse("batch_delete", args=[batch.pk]))
    assert (Query.objects.count(), default_storage.listdir("queries")[1]) == (0, [])


def correct(client, batch, labels, action="train"):
    ids = [row.search_id for row in batch_search.rows(batch)]
    classes = dict(batch.collection.classes.values_list("name", "pk"))
    form = {f"class-{pk}": classes.get(label, "") for pk, label in zip(ids, labels, strict=True)}
    return client.post(
        reverse("batch_correct", args=[batch.pk]), {**form, "photo": ids, "action": action}, follow=True
    )


@pytest.mark.parametrize("role", ["train", "test"])
def test_an_editor_adds_selected_photos_as_one_change(client, trained, teammate, send, role):
    Membership.objects.filter(user=teammate).update(role=Role.EDITOR)
    batch = send({"x/a.jpg": photo(0), "x/b.jpg": photo(7)})
    new = trained.images.live().filter(name__in=["a.jpg", "b.jpg"])
    assertContains(correct(client, batch, ["mug", ""], role), "Choose the class of x/b.jpg")
    assert not new.exists()
    assertContains(correct(client, batch, ["mug", "lamp"], role), "Added 2 searched photos")
    assert set(new.values_list("name", "image_class__name", "role")) == {
        ("a.jpg", "mug", role),
        ("b.jpg", "lamp", role),
    }
    assertContains(correct(client, batch, ["book", "book"], role), "already been decided")
    changes.undo(trained.changes.get())
    assert not new.all().exists()


def test_a_viewers_offers_outlast_the_batch(client, trained, send, settings):
    batch = send({"a.jpg": photo(0), "b.jpg": photo(7)})
    assert correct(client, batch, ["mug", "lamp"], "test").status_code == 403
    assertContains(correct(client, batch, ["mug", "lamp"]), "Offered 2 photos")
    BatchSearch.objects.update(created_at=timezone.now() - timedelta(days=settings.QUERY_DAYS + 1))
    batch_search.tidy()
    assert {(offer.label, offer.was_right) for offer in offers.waiting(trained)} == {
        ("mug", True),
        ("lamp", False),
    }
