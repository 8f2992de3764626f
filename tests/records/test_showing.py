"""Records in pages, the API and commands, and what visitors are shown of them."""

import io
import json
import re

import pytest
from django.core.management import CommandError, call_command
from django.test import Client
from django.urls import reverse

from recognition.curation import fields, images
from recognition.searching import queries
from recognition.teams import public, tokens
from tests import servers
from tests.files import write
from tests.records import extra_of, fill
from tests.reports.made_up import findings_of, report_of
from tests.world import endpoints, photo, populate


@pytest.fixture
def mug(trained):
    fill(mug := trained.classes.get(name="mug"), {"Name": "Big mug", "Price": "$4.50"})
    return mug


@pytest.fixture
def member(client, owner):
    client.force_login(owner)
    client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {tokens.create(owner, 'test')}"
    return client


def test_a_result_has_titles_and_follows_edits(trained, mug, member, owner):
    query = queries.create(trained, owner, photo())
    answer = query.result.as_json()
    assert (answer["match"], answer["match_title"]) == ("mug", "Big mug")
    assert {answer[part][0]["title"] for part in ("classes", "images", "regions", "counts")} == {"Big mug"}
    assert answer["images"][0]["extra"] == answer["classes"][0]["extra"] == extra_of(mug)
    fill(mug, {"Name": "Tall mug", "Price": "$5"})
    page = member.get(reverse("result", args=[query.pk])).text
    assert "<h2>Tall mug</h2>" in page and "$5" in page and "Big mug" not in page


def test_a_report_shows_titles_and_tells_equal_ones_apart(filled, member):
    for each in filled.classes.all():
        fill(each, {"Name": "Reading lamp" if each.name == "lamp" else "Gift"})
    names = dict(filled.classes.values_list("pk", "name"))
    report = report_of(filled, findings_of([(1, 1), (1, 2), (2, 2), (3, 3)], names=names))
    page = member.get(reverse("report", args=[filled.pk])).text
    assert ">Gift (mug)</a>" in page and ">Reading lamp</a>" in page
    assert "Gift" not in member.get(reverse("report_csv", args=[report.pk, "classes"])).getvalue().decode()


@pytest.mark.servers
def test_records_work_on_postgresql(postgres, tmp_path):
    site = servers.Site(tmp_path / "site", DATABASE_URL=servers.new_database(postgres))
    write(tmp_path / "shop", {"007.jpg": photo().read(), "list.csv": "SKU,Name,Made\n007,Mug,1893"})
    site.command("import_images", "Shop", tmp_path / "shop")
    printed = site.python("""
from recognition import records
from recognition.curation import browsing, changes, classes, fields
from recognition.models import Collection, FieldValue
shop = Collection.objects.get()
fields.update(fields.named(shop, "Made"), type="date")
changes.undo(classes.delete(shop.classes.get()))
print(browsing.classes_matching(shop, "mu").get().title, FieldValue.objects.get(text="1893").date)
print(records.covers([1]), fields.described(shop).last().unread_count)
""")
    assert printed.split() == ["Mug", "1893-01-01", "{1:", "1}", "0"]


def test_pickers_find_and_take_titles(trained, mug, member):
    found = member.get(reverse("class_names", args=[trained.pk]), {"q": "big"}).json()
    assert found == {"names": ["mug"], "titles": ["Big mug"]}
    book = trained.classes.get(name="book")
    member.post(reverse("merge_class", args=[book.pk]), {"name": "big MUG"})
    assert mug.images.count() == 4


def test_a_stale_page_overwrites_no_value(trained, mug, member):
    url, price = reverse("edit_class_value", args=[mug.pk]), fields.named(trained, "Price")
    assert member.post(url, {"field": price.pk, "seen": "$4.50", "text": " $5 "}).json()["text"] == "$5"
    stale = member.post(url, {"field": price.pk, "seen": "$4.50", "text": "$6"})
    assert "changed Price to “$5”" in stale.json()["error"]


def test_the_table_needs_as_few_queries_for_any_number_of_rows(
    trained, member, django_assert_max_num_queries
):
    for number in range(30):
        fill(trained.classes.create(name=str(number)), {"Name": f"Thing {number}", "Price": "$1"})
    with django_assert_max_num_queries(30):
        page = member.get(reverse("records", args=[trained.pk]), {"q": "thing 2"})
    assert page.context["page"].paginator.count == 12


def test_the_api_edits_and_reads_typed_values(trained, mug, member):
    def send(method, url, body):
        return member.generic(method, f"/api/v1{url}", json.dumps(body), "application/json")

    image = mug.images.last()
    send("POST", f"/collections/{trained.pk}/fields", {"name": "Made", "type": "date"})
    send("PATCH", f"/images/{image.pk}/record", {"values": {"made": "May 1893"}})
    send("PATCH", f"/classes/{mug.pk}/record", {"values": {"Name": None}})
    send("PUT", f"/classes/{mug.pk}/cover", {"image_id": image.pk})
    values = member.get(f"/api/v1/images/{image.pk}/record").json()["values"]
    assert [(each["name"], each["number"], each["date"], each["class_id"]) for each in values] == [
        ("Price", 4.5, None, mug.pk),
        ("Made", None, "1893-05-01", None),
    ]
    found = member.get(f"/api/v1/classes/{mug.pk}").json()
    assert (found["title"], found["cover_id"], found["extra"]) == ("mug", image.pk, {"Price": "$4.50"})
    assert (
        "no field “Prise”"
        in send("PATCH", f"/classes/{mug.pk}/record", {"values": {"Prise": "1"}}).json()["error"]
    )


def test_the_commands(trained, mug):
    def run(command, *words):
        call_command(command, "Shop", *words, stdout=(out := io.StringIO()), stderr=io.StringIO())
        return out.getvalue()

    assert "Shelf  number  public, 0 values" in run(
        "fields", "Shelf", "--add", "--type", "number", "--public"
    )
    assert "1 not read as date" in run("fields", "price", "--type", "date")
    assert run("record", "mug", "Price=", "Shelf=4", "--cover", "mug-1.jpg") == "Name: Big mug\nShelf: 4\n"
    own = run("record", "mug-0.jpg", "Name=a=b", "--image", "--json")
    assert json.loads(own) == {"Name": "a=b", "Shelf": "4"}
    with pytest.raises(CommandError, match="Shelf takes a number"):
        run("record", "mug", "Shelf=top")


def test_no_address_shows_a_private_field_to_others(filled, owner, outsider, run_jobs):
    world = populate(filled, owner, run_jobs)
    for each in (*filled.classes.all(), *filled.images.all()):
        fill(each, {"Name": "secret title", "secret heading": "secret value"})
        fill(each, {"Colour": "public teal"}, public=True)
    stranger = Client(HTTP_AUTHORIZATION=f"Bearer {tokens.create(outsider, 'test')}")
    stranger.force_login(outsider)
    showing = set()
    for endpoint in endpoints():
        is_search = endpoint.method == "POST" and "public" in endpoint.route
        for client in (Client(), stranger) if endpoint.method == "GET" or is_search else ():
            url = endpoint.url(world)
            response = (
                client.post(url, {"photo": photo(), "image": photo()}) if is_search else client.get(url)
            )
            body = response.getvalue()
            assert not re.search(b"secret (title|heading|value)", body), endpoint
            showing |= {endpoint.name} if b"public teal" in body else set()
    assert {"public_search", "api:search_publicly"} <= showing


def test_visitors_get_the_title_once_it_is_public(trained, mug):
    assert public.search(trained, photo()).match_title == "mug"
    fields.update(fields.named(trained, "Name"), public=True)
    result = public.search(trained, photo())
    assert (result.match_title, result.regions[0].title) == ("Big mug", "Big mug")
    assert result.classes[0].extra == {"Name": "Big mug"}


def test_visitors_see_the_cover_and_not_the_closest_photo(trained, mug, owner):
    def pictures():
        return [
            public.get_image(each.thumbnail.split("/")[3]) for each in public.search(trained, photo()).images
        ]

    type(trained).objects.update(public_search=True)
    closest = trained.images.get(pk=queries.create(trained, owner, photo()).result.match_image.id)
    cover = mug.images.exclude(pk=closest.pk).get()
    fields.set_cover(mug, cover.pk)
    assert pictures() == [cover]
    fill(closest, {"Edition": "First"}, public=True)
    assert pictures() == [closest, cover]
    images.trash(trained, [closest.pk])
    assert pictures() == [cover]
