import json

import pytest
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from recognition.models.teams import ApiToken
from tests.api.conftest import Api
from tests.world import photo


def refusal(response):
    assert set(response.json()) == {"error", "code", "fields"}
    return response.status_code, response.json()["code"]


def test_a_token_from_the_page_works_until_it_is_revoked(client, owner):
    client.force_login(owner)
    api = Api(client.post(reverse("tokens"), {"name": "till", "read_only": "no"}).context["key"])
    assert api.get("/me").json() == {"id": owner.pk, "username": "owner", "is_admin": False}
    assert ApiToken.objects.get().last_used_at
    client.post(reverse("revoke_token", args=[ApiToken.objects.get().pk]))
    assert refusal(api.get("/me")) == (401, "unauthorized")


def test_a_token_expires(api):
    ApiToken.objects.update(expires_at=timezone.now())
    assert api.get("/me").status_code == 401


def test_a_session_is_no_token(owner):
    client = Client()
    client.force_login(owner)
    assert client.get("/api/v1/me").status_code == 401


def test_a_read_only_token_searches_and_changes_nothing(api_of, owner, trained):
    api, url = api_of(owner, read_only=True), f"/collections/{trained.pk}"
    assert api.post(f"{url}/search", {"image": photo()}).json()["match"] == "mug"
    assert refusal(api.post(f"{url}/images", {"image": photo()})) == (403, "forbidden")
    assert refusal(api.delete(f"{url}?confirm=Shop")) == (403, "forbidden")


def test_every_refusal_has_one_shape(api, collection):
    url = f"/collections/{collection.pk}"
    assert refusal(api.get("/nothing")) == (404, "not_found")
    assert refusal(api.get(f"/collections/{10**30}")) == (404, "not_found")
    assert refusal(api.put("/collections")) == (405, "method_not_allowed")
    assert refusal(api.post(f"{url}/search", {"image": photo()})) == (409, "not_searchable")
    assert refusal(api.delete(f"{url}?confirm=shop")) == (409, "refused")
    assert refusal(api.send("patch", url, {"description": "x" * 3_000_000})) == (413, "too_large")
    assert refusal(api.post(f"{url}/imports", {"files": [photo() for _ in range(101)]})) == (413, "too_large")


def test_a_crash_has_that_shape_too(monkeypatch, api):
    monkeypatch.setattr("recognition.access.collections", None)
    api.raise_request_exception = False
    assert refusal(api.get("/collections")) == (500, "server_error")


def test_invalid_fields_are_named(api, collection):
    assert list(api.get("/collections?limit=0").json()["fields"]) == ["limit"]
    assert list(api.send("post", "/collections", {"name": "New", "colour": 1}).json()["fields"]) == ["colour"]
    assert "taken" in api.send("post", "/collections", {"name": "Shop"}).json()["fields"]["name"]


@pytest.mark.parametrize(
    "name", [r'"a\u0000"', r'"\ud800"', "NaN", "[" * 100_000], ids=["NUL", "half", "NaN", "deep"]
)
def test_what_no_database_can_store_is_refused(name, api):
    assert refusal(api.send("post", "/collections", f'{{"name": {name}}}')) == (400, "bad_request")


def test_nul_is_refused_in_addresses_and_forms(api, collection):
    assert refusal(api.get("/collections?name=%00")) == (400, "bad_request")
    assert (
        api.post(f"/collections/{collection.pk}/images", {"image": photo(), "class": "\0"}).status_code == 400
    )


def test_text_that_only_spells_nul_is_kept(api):
    name = r"\u0000 100%00"
    assert api.send("post", "/collections", json.dumps({"name": name})).json()["name"] == name
    assert api.get("/collections", {"name": name}).json()["count"] == 1


def test_pages_lead_to_each_other_in_a_few_queries(api, filled, django_assert_max_num_queries):
    with django_assert_max_num_queries(9):
        first = api.get(f"/collections/{filled.pk}/images?limit=4").json()
    second = api.get(first["next"]).json()
    assert (first["count"], second["next"]) == (6, None)
    assert [image["class"] for image in first["items"] + second["items"]] == ["mug"] * 2 + ["book"] * 2 + [
        "lamp"
    ] * 2


def test_json_needs_no_content_type(api):
    sent_by_curl = api.post("/collections", '{"name": "A & B"}', "application/x-www-form-urlencoded")
    assert sent_by_curl.json()["name"] == "A & B"
