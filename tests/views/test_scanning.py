import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from recognition.models import Collection, Query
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
