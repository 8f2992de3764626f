from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from pytest_django.asserts import assertContains, assertNotContains

from recognition.models import Import
from tests.pictures import encoded, textured
from tests.records import extra_of

MUG, BOOK = encoded(textured(0)), encoded(textured(1))


def labels(collection):
    return dict(collection.images.values_list("name", "image_class__name"))


def test_an_upload_ends_with_an_account_of_each_file(as_owner, collection, upload):
    url = upload({"set/mug/a.jpg": MUG, "set/book/b.jpg": BOOK, "set/book/<b>broken.jpg": b"oops"})
    response = as_owner.get(url)
    assert labels(collection) == {"a.jpg": "mug", "b.jpg": "book"}
    assertContains(response, "Ready to search")
    assertContains(response, "set/book/&lt;b&gt;broken.jpg")
    assertNotContains(as_owner.get(url, {"outcome": "added"}), "broken.jpg")


def test_an_interrupted_upload_asks_only_for_the_rest(as_owner, announce):
    files = {"a.jpg": MUG, "b.jpg": BOOK}
    started = announce(files).json()
    pieces = {"0:0": SimpleUploadedFile("piece", MUG), "1:0": SimpleUploadedFile("piece", BOOK[:100])}
    as_owner.post(started["pieces"], pieces)
    assert announce(files).json()["missing"] == [{"index": 1, "offset": 100}]
    assert as_owner.post(started["finish"]).status_code == 400


def test_finishing_twice_starts_one_import(as_owner, collection, announce):
    started = announce({"a.jpg": MUG}).json()
    as_owner.post(started["pieces"], {"0:0": SimpleUploadedFile("piece", MUG)})
    assert as_owner.post(started["finish"]).json() == as_owner.post(started["finish"]).json()
    assert collection.jobs.count() == 1


def test_a_listing_larger_than_an_ordinary_request_is_accepted(announce):
    files = {f"{'folder/' * 30}{number}.jpg": b"x" for number in range(12_000)}
    assert len(announce(files).json()["missing"]) == 12_000


def test_malformed_requests_are_refused(as_owner, announce):
    assert announce({"a.jpg": MUG}, layout="sideways").status_code == 400
    url = announce({"a.jpg": MUG}).json()["pieces"]
    for field in ("first", "7:0"):
        assert as_owner.post(url, {field: SimpleUploadedFile("piece", MUG)}).status_code == 400


def test_file_names_can_be_the_labels(collection, upload):
    upload({"mug.jpg": MUG, "book.jpg": BOOK}, layout="names")
    assert labels(collection) == {"mug.jpg": "mug", "book.jpg": "book"}


def test_a_spreadsheet_is_previewed_before_it_is_used(as_owner, collection, upload, run_jobs):
    url = upload({"007.jpg": MUG, "008.jpg": BOOK, "stock.csv": b"sku,price\n007,4.50\n008,9\n009,1\n"})
    response = as_owner.get(url)
    assertContains(response, "4.50")
    assertContains(response, "009")
    assert not collection.images.exists()

    pending = Import.objects.get()
    as_owner.post(
        reverse("import_answer", args=[pending.pk]), {"value": pending.question["choices"][0]["value"]}
    )
    run_jobs()
    assert extra_of(collection.images.get(name="007.jpg"))["price"] == "4.50"


def test_a_conflict_is_shown_and_settled(as_owner, collection, upload):
    upload({"a.jpg": MUG}, label="mug")
    assertContains(as_owner.get(upload({"a.jpg": MUG}, label="cup")), "came under two labels")
    [file] = as_owner.get(reverse("conflicts", args=[collection.pk])).context["page"]
    settled = as_owner.post(
        reverse("settle_conflict", args=[collection.pk, file.pk]), {"keep": "new"}, follow=True
    )
    assertContains(settled, "No conflicts")
    assert labels(collection) == {"a.jpg": "cup"}
