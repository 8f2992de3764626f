import pytest
from django.urls import reverse

from recognition import access
from recognition.errors import UserError
from recognition.models import Collection
from recognition.teams import tokens, websites
from tests.world import endpoints, photo

SHOP = "https://shop.example.com"


@pytest.fixture
def listed(trained):
    Collection.objects.update(public_search=True)
    websites.add(trained, SHOP)
    return trained


@pytest.fixture
def call(client, listed):
    def send(origin=SHOP, pk=listed.pk, **body):
        return client.post(f"/api/v1/public/{pk}/search", body, headers={"Origin": origin})

    return send


def ancestors(response):
    return response["Content-Security-Policy"].partition("frame-ancestors ")[2]


@pytest.mark.parametrize(
    ("address", "origin"),
    [
        (" Shop.Example.com ", SHOP),
        ("HTTPS://shop.example.com:443/products?q=*#top", SHOP),
        ("http://shop.example.com:443", "http://shop.example.com:443"),
        ("http://localhost:80/", "http://localhost"),
        ("localhost:8080", "https://localhost:8080"),
        ("http://192.168.1.20:3000", "http://192.168.1.20:3000"),
        ("https://straße.example", "https://xn--strae-oqa.example"),
    ],
)
def test_an_address_becomes_the_origin_that_browsers_send(address, origin):
    assert websites.origin_of(address) == origin


@pytest.mark.parametrize(
    "address",
    [
        *("", "*", "*.example.com", "null", "https:", "https://", "ftp://example.com", "'self'"),
        *("a.example b.example", "a.example;b", "a.example,b.example", "a.example\nb", "me@a.example"),
        *(
            "a.example:99999",
            "a.example:x",
            "https://[::1]",
            "1.2.3",
            "a..example",
            "abcdefghi." * 20 + "com",
        ),
    ],
)
def test_anything_else_is_refused(address):
    with pytest.raises(UserError):
        websites.origin_of(address)


def test_the_list_has_no_repeats_and_a_limit(monkeypatch, collection):
    monkeypatch.setattr(websites, "MAX_WEBSITES", 1)
    assert websites.add(collection, SHOP) == websites.add(collection, f"{SHOP}/about")
    with pytest.raises(UserError, match="Remove one first"):
        websites.add(collection, "other.example")


def test_only_the_framed_pages_of_that_collection_may_be_framed(client, owner, listed):
    other = access.create_collection("Other", owner)
    Collection.objects.update(public_search=True)
    for name in ("embedded_search", "embedded_scan"):
        response = client.get(reverse(name, args=[listed.pk]))
        assert (ancestors(response), response.get("X-Frame-Options")) == (SHOP, None)
        assert ancestors(client.get(reverse(name, args=[other.pk]))) == "'none'"
    client.force_login(owner)
    for name in ("public_search", "public_scan", "search", "scan", "collection_settings"):
        response = client.get(reverse(name, args=[listed.pk]))
        assert (ancestors(response), response["X-Frame-Options"]) == ("'none'", "DENY")


def test_a_framed_page_knows_no_account(client, owner, listed):
    client.force_login(owner)
    url = reverse("embedded_search", args=[listed.pk])
    result = client.post(url, {"photo": photo()})
    assert "<h2>mug</h2>" in result.text and ancestors(result) == SHOP
    for response in (client.get(url), client.get(f"{url}scan/"), result):
        assert not response.cookies and 'data-csrf=""' in response.text
        assert "owner" not in response.text and "Sign" not in response.text.partition("base64")[0]


def test_a_frame_takes_a_known_theme_along(client, listed):
    url = reverse("embedded_search", args=[listed.pk])
    page = client.get(url, {"theme": "dark"}).text
    assert "color-scheme: dark" in page and "scan/?theme=dark" in page
    assert "purple" not in client.get(url, {"theme": "purple"}).text


def test_a_listed_website_reads_answers_and_errors_without_credentials(settings, call):
    settings.PUBLIC_SEARCHES = 2
    responses = [call(image=photo()), call(), call(image=photo())]
    assert [each.status_code for each in responses] == [200, 422, 429]
    for response in responses:
        assert response["Access-Control-Allow-Origin"] == SHOP and "Origin" in response["Vary"]
        assert "Access-Control-Allow-Credentials" not in response


def test_no_other_origin_or_collection_is_opened(call, owner):
    other = access.create_collection("Other", owner)
    Collection.objects.update(public_search=True)
    near = ["http://shop.example.com", f"{SHOP}:8443", f"{SHOP}.example.org", "https://example.com", "null"]
    for response in [*map(call, near), call(pk=other.pk), call(pk=10**30)]:
        assert "Access-Control-Allow-Origin" not in response and response.status_code < 500


def test_closing_the_search_closes_it_to_websites(client, listed, call):
    Collection.objects.update(public_search=False)
    assert "Access-Control-Allow-Origin" not in call()
    assert ancestors(client.get(reverse("embedded_search", args=[listed.pk]))) == "'none'"


def test_only_the_public_search_passes_a_preflight(client, listed):
    class Ones(dict):
        def __missing__(self, key):
            return listed.pk

    urls = {endpoint.url(Ones()) for endpoint in endpoints() if not endpoint.name.startswith("admin:")}
    responses = {url: client.options(url, headers={"Origin": SHOP}) for url in urls if url != "/readyz"}
    [(url, response)] = [each for each in responses.items() if "Access-Control-Allow-Origin" in each[1]]
    assert (url, response.status_code) == (f"/api/v1/public/{listed.pk}/search", 204)
    assert "Access-Control-Allow-Headers" not in response


def test_an_owner_keeps_the_list_on_the_page_and_by_the_api(client, owner, collection):
    client.force_login(owner)
    client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {tokens.create(owner, 'test')}"
    add, api = reverse("add_website", args=[collection.pk]), f"/api/v1/collections/{collection.pk}/websites"
    refused = client.post(add, {"address": "*.example.com"}).text
    assert "Wildcards are not allowed" in refused and 'value="*.example.com"' in refused
    assert "until you turn on public search" in client.post(add, {"address": SHOP}, follow=True).text
    assert "origin" in client.post(api, {"origin": "a b"}, "application/json").json()["fields"]
    added = client.post(api, {"origin": "b.example/page"}, "application/json").json()
    assert [each["origin"] for each in client.get(api).json()["items"]] == ["https://b.example", SHOP]
    assert client.delete(f"{api}/{added['id']}").status_code == 204
    remove = reverse("remove_website", args=[collection.pk, collection.websites.get().pk])
    assert [client.post(remove).status_code for _ in range(2)] == [302, 302]
    assert not collection.websites.exists()


def test_a_name_stays_text_in_the_snippet(client, owner, collection):
    Collection.objects.update(name='Tom’s "<shop>"')
    headers = {"Authorization": f"Bearer {tokens.create(owner, 'test')}"}
    frame = client.get(f"/api/v1/collections/{collection.pk}/snippets", headers=headers).json()["frame"]
    assert (
        "&quot;&lt;shop&gt;&quot;" in frame
        and f'src="http://testserver/public/{collection.pk}/embed/"' in frame
    )
