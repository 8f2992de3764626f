import pytest

from recognition import access
from tests.records import fill
from tests.searching.shop import add, stock
from tests.world import photo


def test_finding_with_filters_a_page_at_a_time(api, collection):
    asked = {"filter": ["Brand=Arla", "Brand=Tropicana", "Price<=30"], "sort": "-Price", "group": "class"}
    first = api.get(f"/collections/{stock(collection).pk}/find", {**asked, "limit": 2}).json()
    second = api.get(first["next"]).json()
    assert (first["count"], second["next"], first["pictures_searched"]) == (3, None, False)
    assert [each["class"] for each in first["items"] + second["items"]] == ["1001", "1002", "7310008"]
    assert first["items"][0]["extra"]["Price"] == "24.90"
    assert first["facets"][0]["values"][0] == {"value": "Arla", "title": "Arla", "count": 1, "chosen": True}


@pytest.mark.parametrize("asked", [{"filter": "Colour=red"}, {"sort": "Colour"}, {"q": "x" * 301}])
def test_what_is_wrong_is_named(api, collection, asked):
    response = api.get(f"/collections/{collection.pk}/find", asked)
    assert (response.status_code, list(response.json()["fields"])) == (422, list(asked))


def test_a_photo_search_takes_words_and_filters(api, trained):
    asked = {"image": photo(), "filter": ["class=book", "class=lamp"], "q": "0.jpg"}
    found = api.post(f"/collections/{trained.pk}/search", asked).json()
    assert {each["name"] for each in found["images"]} == {"book-0.jpg", "lamp-0.jpg"}


def test_everywhere_is_only_where_the_user_is_a_member(api_of, trained, owner, outsider):
    add(access.create_collection("Own", outsider), "my mug.jpg")
    trained.public_search = True
    trained.save()
    for user, name in ((owner, "Shop"), (outsider, "Own")):
        api = api_of(user, read_only=True)
        assert [each["collection"]["name"] for each in api.get("/find?q=mug").json()["results"]] == [name]
    found = api.post("/search", {"image": photo()}).json()
    assert (found["results"], [each["name"] for each in found["skipped"]]) == ([], ["Own"])
    assert api_of(owner).post("/search", {"image": photo()}).json()["results"][0]["result"]["match"] == "mug"


def test_another_collections_rows_change_nothing(api, collection, outsider):
    url = f"/collections/{stock(collection).pk}/find?q=trop"
    before = api.get(url).json()
    add(stock(access.create_collection("Theirs", outsider)), "trop.jpg", own={"Cost": "3"})
    assert before["count"] == 3
    assert api.get(url).json() == before


def test_the_public_cannot_probe_private_fields(client, trained):
    fill(trained.classes.get(name="mug"), {"Cost": "3"})
    trained.public_search = True
    trained.save()
    url = f"/api/v1/public/{trained.pk}/search"
    for probe in ({"filter": "Cost>=4"}, {"filter": "Secret=1"}, {"q": "4"}):
        assert client.post(url, {"image": photo(), **probe}).json()["match"] == "mug"
