import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from recognition.models import Collection, Query
from tests.records import fill
from tests.world import photo


@pytest.fixture
def scan(client, trained, teammate):
    Collection.objects.update(public_search=True)
    client.force_login(teammate)
    return lambda frame, page="scan": client.post(reverse(page, args=[trained.pk]), {"photo": frame})


@pytest.mark.parametrize("page", ["scan", "public_scan", "embedded_scan"])
def test_a_frame_is_answered_with_an_outline_and_not_kept(page, scan, data_dir):
    files = set(data_dir.rglob("*"))
    reply = scan(photo(), page).json()
    assert reply["matched"] and "<h2>mug</h2>" in reply["answer"] and "<polygon" in reply["outlines"]
    assert reply["identity"] != scan(photo(1), page).json()["identity"]
    assert not Query.objects.exists() and set(data_dir.rglob("*")) == files


def test_a_frame_of_something_else_finds_nothing(scan):
    reply = scan(photo(seed=9)).json()
    assert (reply["found"], reply["outlines"]) == (False, "")


def test_a_new_price_is_a_new_answer_and_visitors_see_it_only_if_it_is_public(scan, trained):
    mug, before = trained.classes.get(name="mug"), scan(photo()).json()
    fill(mug, {"Price": "4.50"}, public=True)
    fill(mug, {"Name": "Secret name", "Cost": "secret cost", "EAN": "4006381333931"})
    after = scan(photo()).json()
    assert after["identity"] != before["identity"] and "secret cost" in after["answer"]
    for page in ("public_scan", "embedded_scan"):
        text = scan(photo(), page).text
        assert "4.50" in text and not [word for word in ("ecret", "4006381333931", ".jpg") if word in text]


def test_a_bad_frame_is_explained(scan):
    response = scan(SimpleUploadedFile("frame.jpg", b"text"))
    assert response.status_code == 400 and "not an image" in response.json()["error"]


def test_visitors_frames_count_as_public_searches_and_members_do_not(settings, client, trained, scan):
    settings.PUBLIC_SEARCHES = 1
    client.post(reverse("public_search", args=[trained.pk]), {"photo": photo()})
    refused = scan(photo(), "public_scan")
    assert refused.status_code == 429 and 0 < int(refused["Retry-After"]) <= 60
    assert scan(photo()).status_code == 200


def test_an_untrained_collection_leads_to_its_search_page(client, owner, collection):
    client.force_login(owner)
    assert client.get(reverse("scan", args=[collection.pk])).url == reverse("search", args=[collection.pk])
