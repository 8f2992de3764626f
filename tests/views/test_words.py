import pytest
from django.urls import reverse

from recognition import access
from recognition.models import Query
from tests.searching.shop import add, stock
from tests.world import photo


@pytest.fixture(autouse=True)
def signed_in(client, owner):
    client.force_login(owner)


def titles(response):
    return [item.title for item, _ in response.context["tiles"]]


def test_the_address_holds_words_filters_and_order(client, collection):
    url = reverse("find", args=[stock(collection).pk])
    response = client.get(url, {"q": "tropicana", "min.Price": "10", "max.Price": "", "sort": "Price"})
    assert titles(response) == ["Apple drink", "Orange juice"]
    assert response.context["tiles"][0][1] == [("Price", "19.00"), ("Brand", "Tropicana")]
    assert "Only names and fields were searched" in response.text


def test_an_address_that_names_a_field_that_has_gone_says_so(client, collection):
    response = client.get(reverse("find", args=[collection.pk]), {"q": "mug", "filter": "Colour=red"})
    assert "is not a filter here" in response.text
    assert 'href="?q=mug"' in response.text


def test_pages_take_few_queries(client, collection, django_assert_max_num_queries):
    for number in range(50):
        add(collection, f"{number}.jpg", f"class {number}", {"Price": str(number)})
    url = reverse("find", args=[collection.pk])
    assert titles(client.get(url, {"sort": "-Price", "page": 2})) == ["class 1", "class 0"]
    with django_assert_max_num_queries(20):
        assert len(titles(client.get(url))) == 48


def test_names_and_values_stay_text(client, collection):
    for name in "ab":
        add(collection, f"<i>{name}.jpg", own={'"><i>': '"><i>', "<i>n": "1"})
    for url in (reverse("find", args=[collection.pk]), reverse("find_everywhere")):
        text = client.get(url, {"q": '"><i>', "filter": '"><i>="><i>'}).text
        assert "&lt;i&gt;a.jpg" in text or "&quot;&gt;&lt;i&gt;</strong>" in text
        assert "<i>" not in text


def test_the_gallery_finds_by_field(client, collection):
    response = client.get(reverse("images", args=[stock(collection).pk]), {"q": "tropic back"})
    assert [image.name for image in response.context["images"]] == ["juice-back.jpg"]


def test_an_opened_image_steps_through_the_results(client, collection):
    first, second, third = (add(collection, f"{name}.jpg").pk for name in "abc")
    context = client.get(reverse("image", args=[first]), {"among": f"{third},{first},{second}"}).context
    assert (context["previous"], context["next"]) == (third, second)


def test_a_kept_search_keeps_its_filters_and_shows_more(client, trained):
    asked = {"photo": photo(), "filter": "class=book"}
    url = client.post(reverse("ask", args=[trained.pk]), asked).json()["url"]
    assert 'value="class=book" checked' in client.get(url).text
    refused = client.post(url, {"q": "nothing"})
    assert "No image fits" in refused.text
    assert Query.objects.get().options["filters"] == ["class=book"]
    assert client.post(url, {"top": 2}).context["more"] == 26
    context = client.post(url, {"top": 26}).context
    assert (context["result"].match, len(context["images"]), context["more"]) == ("mug", 6, False)


def test_everywhere_says_where_and_keeps_no_photo(client, trained, outsider):
    add(access.create_collection("Theirs", outsider), "mug.jpg")
    by_words = client.get(reverse("find_everywhere"), {"q": "mug"}).text
    by_photo = client.post(reverse("ask_everywhere"), {"photo": photo()}).json()["html"]
    assert "Found in 1 collection" in by_photo
    for text in (by_words, by_photo):
        assert "Shop" in text
        assert "Theirs" not in text
    assert not Query.objects.exists()
