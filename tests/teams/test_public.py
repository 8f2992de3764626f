import io

import PIL.Image
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from PIL.ExifTags import GPS, IFD

from recognition.curation import images
from recognition.models import Collection, Query
from recognition.searching import queries
from recognition.storage import originals
from recognition.teams import public
from tests.pictures import textured
from tests.records import fill
from tests.world import photo


@pytest.fixture
def opened(trained):
    Collection.objects.update(public_search=True)
    fill(trained.classes.get(name="mug"), {"cost": "secret price"})
    return trained


@pytest.fixture
def ask(client, opened):
    return lambda image, **more: client.post(f"/api/v1/public/{opened.pk}/search", {"image": image}, **more)


def test_a_closed_collection_is_not_found(client, trained):
    assert client.post(reverse("public_search", args=[trained.pk]), {"photo": photo()}).status_code == 404
    assert client.post(f"/api/v1/public/{trained.pk}/search", {"image": photo()}).status_code == 404


def test_visitors_see_the_match_and_nothing_else(client, opened, ask, data_dir):
    page = client.post(reverse("public_search", args=[opened.pk]), {"photo": photo()})
    for text in (page.text.partition("base64")[0], ask(photo()).text):
        assert "mug" in text and "/public/pictures/" in text
        assert not [word for word in ("book", "lamp", "mug-0.jpg", "secret price") if word in text]
    assert not Query.objects.exists() and not (data_dir / "files" / "queries").exists()


def test_a_photo_of_something_else_lists_nothing(ask):
    answer = ask(photo(seed=9)).json()
    assert (answer["match"], answer["classes"], answer["images"], answer["regions"]) == (None, [], [], [])


@pytest.mark.parametrize("end", ["closed", "trashed", "forged"])
def test_a_preview_is_served_only_while_it_is_public(end, client, opened, ask):
    url = ask(photo()).json()["images"][0]["thumbnail"]
    assert client.get(url)["Content-Type"] == "image/jpeg"
    if end == "closed":
        Collection.objects.update(public_search=False)
    elif end == "trashed":
        images.trash(opened, opened.images.values_list("pk", flat=True))
    else:
        url = url.replace("/pictures/", "/pictures/A")
    assert client.get(url).status_code == 404


def test_the_page_and_the_api_share_one_limit_a_visitor(settings, client, opened, ask):
    settings.PUBLIC_SEARCHES = 2
    assert [ask(photo()).status_code for _ in range(3)] == [200, 200, 429]
    page = client.post(reverse("public_search", args=[opened.pk]), {"photo": photo()})
    assert (page.status_code, 0 < int(page["Retry-After"]) <= 60) == (429, True)
    assert ask(photo(), REMOTE_ADDR="192.0.2.7").status_code == 200


def test_bad_photos_are_explained(monkeypatch, client, opened):
    url = reverse("public_search", args=[opened.pk])
    assert client.post(url, {"photo": SimpleUploadedFile("a.jpg", b"text")}).status_code == 400
    assert "Choose a photo to search with" in client.post(url).text
    monkeypatch.setattr(public, "MAX_BYTES", 1000)
    assert "Send a smaller one" in client.post(url, {"photo": photo()}).text


def test_only_editors_get_a_picture_that_says_where_it_was_taken(client, opened, owner, teammate, ask):
    exif, tagged = PIL.Image.Exif(), io.BytesIO()
    exif[IFD.GPSInfo] = {GPS.GPSLatitudeRef: "N", GPS.GPSLatitude: (48.0, 51.0, 30.0)}
    textured(0).save(tagged, "JPEG", exif=exif, xmp=b"<exif:GPSLatitude>48,51N</exif:GPSLatitude>")
    opened.images.filter(image_class__name="mug").update(content_hash=originals.save(tagged))
    image = opened.images.filter(image_class__name="mug").first()
    query = queries.create_similar(image, teammate)

    def has_position(url):
        content = b"".join(client.get(url).streaming_content)
        return (
            bool(PIL.Image.open(io.BytesIO(content)).getexif().get_ifd(IFD.GPSInfo)) or b"GPSLat" in content
        )

    client.force_login(teammate)
    urls = [reverse(name, args=[image.pk]) for name in ("thumbnail", "preview")]
    urls += [reverse("query_preview", args=[query.pk]), ask(photo()).json()["images"][0]["thumbnail"]]
    assert not any(map(has_position, urls))
    assert client.get(reverse("original", args=[image.pk])).status_code == 403
    client.force_login(owner)
    assert has_position(reverse("original", args=[image.pk]))
