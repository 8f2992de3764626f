import io
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.urls import reverse
from pytest_django.asserts import assertContains, assertNotContains

from recognition import batch_search, importing
from recognition.curation import classes
from recognition.importing import ImportOptions
from recognition.models import BatchSearch
from recognition.searching import queries
from recognition.teams import tokens
from tests.pictures import encoded, shelf

TWO_MUGS_AND_A_BOOK = encoded(shelf(0, 1, 0))


@pytest.fixture
def query(trained, owner, client):
    client.force_login(owner)
    client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {tokens.create(owner, 'test')}"
    return queries.create(trained, owner, io.BytesIO(TWO_MUGS_AND_A_BOOK), "shelf.jpg")


def lines(table):
    return sorted(table.decode("utf-8-sig").splitlines()[1:])


def test_every_door_counts_the_same(client, trained, owner, query, run_jobs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "shelf.jpg").write_bytes(TWO_MUGS_AND_A_BOOK)
    # Other threads cannot see this test's transaction.
    monkeypatch.setattr("concurrent.futures.ThreadPoolExecutor.map", lambda _, call, items: map(call, items))
    call_command("search", "Shop", "shelf.jpg", "--json", "--counts", "c.csv", stdout=(out := io.StringIO()))
    photo = SimpleUploadedFile("shelf.jpg", TWO_MUGS_AND_A_BOOK)
    batch = importing.upload_at_once(trained, owner, [photo], ImportOptions(), model=BatchSearch)
    run_jobs()
    batch.refresh_from_db()
    urls = [
        reverse("search_counts", args=[query.pk]),
        reverse("batch_counts", args=[batch.pk]),
        f"/api/v1/searches/{query.pk}/counts",
        f"/api/v1/batches/{batch.pk}/counts",
    ]
    for table in [(tmp_path / "c.csv").read_bytes(), *(client.get(url).getvalue() for url in urls)]:
        assert lines(table) == ['"shelf.jpg","book",1', '"shelf.jpg","mug",2']
    answer = client.get(f"/api/v1/searches/{query.pk}").json()
    assert answer["counts"] == json.loads(out.getvalue())["counts"]
    assert answer["counts"] == [each.as_json() for each in batch_search.rows(batch)[0].counts]
    assert answer["counts"][0]["name"] == answer["match"]
    for count in answer["counts"]:
        assert [answer["regions"][place]["class"] for place in count["regions"]] == [count["name"]] * count[
            "count"
        ]


def test_merged_classes_are_counted_together_and_stay_text(client, trained, query):
    classes.merge(trained.classes.get(name="book"), trained.classes.get(name="mug"))
    trained.classes.filter(name="mug").update(name="=<b>")
    assert lines(client.get(reverse("search_counts", args=[query.pk])).getvalue()) == [
        '"shelf.jpg","\'=<b>",3'
    ]
    page = client.get(reverse("result", args=[query.pk]))
    assertContains(page, "3 objects found")
    assertNotContains(page, "<b>")


def test_a_result_that_was_stored_without_counts_has_them(query):
    del query.answer["counts"]
    assert {each.name: each.count for each in query.result.counts} == {"mug": 2, "book": 1}


def test_images_with_no_class_are_counted_apart(query):
    for region in query.answer["regions"]:
        region.update({"class": None, "class_id": None})
    assert {each.name[:3]: each.count for each in query.result.counts} == {"mug": 2, "boo": 1}


@pytest.mark.parametrize("name", ["photo.jpg", "no/such/folder.csv"])
def test_the_command_overwrites_no_photo_with_counts(trained, name):
    with pytest.raises(CommandError, match="--counts"):
        call_command("search", "Shop", "--counts", name, "other.jpg")
