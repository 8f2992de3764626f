import io

import pytest
from django.urls import reverse
from pytest_django.asserts import assertContains, assertNotContains

from recognition import correcting
from recognition.curation import boxes, classes, offers
from recognition.models import Query
from recognition.models.curation import Offer
from recognition.searching import queries
from recognition.teams import tokens
from tests.pictures import another_view, encoded, shelf, textured

# Where `shelf` puts the first and the second of two pictures.
LEFT, RIGHT = (40 / 760, 0.125, 360 / 760, 0.875), (400 / 760, 0.125, 720 / 760, 0.875)


@pytest.fixture
def ask_with(trained, owner):
    return lambda picture, **options: queries.create(
        trained, owner, io.BytesIO(encoded(picture)), "photo.jpg", **options
    )


@pytest.fixture
def tell(as_owner):
    return lambda query, **form: as_owner.post(reverse("feedback", args=[query.pk]), form, follow=True)


def class_id(collection, name):
    return collection.classes.get(name=name).pk


def added(collection):
    return list(collection.images.live().filter(name__startswith="photo").order_by("pk"))


def test_one_tap_teaches_and_one_undoes(trained, ask, tell, as_owner):
    query, lamp = ask(7), class_id(trained, "lamp")
    page = as_owner.get(reverse("result", args=[query.pk]))
    assertContains(page, "Is it one of these?")
    assertContains(page, f'name="class" value="{lamp}"')
    page = tell(query, **{"class": lamp})
    assertContains(page, "Added photo.jpg to “lamp”.")
    assert page.context["result"].match == ask(7).result.match == "lamp"
    assert (Offer.objects.get().was_right, list(offers.waiting(trained))) == (False, [])
    assertContains(tell(query, **{"class": class_id(trained, "mug")}), "already been decided")
    page = tell(query, verdict="undo")
    assert (page.context["result"].match, added(trained), Offer.objects.count()) == (None, [], 0)
    assertContains(tell(query, verdict="undo"), "already been undone")
    assert tell(query, verdict="wrong", name="vase").context["result"].match == "vase"


def test_a_viewers_tap_only_offers(trained, ask, teammate, client):
    query = ask(7, teammate)
    client.force_login(teammate)
    url = reverse("feedback", args=[query.pk])
    assertContains(client.post(url, {"class": class_id(trained, "lamp")}, follow=True), "offered as “lamp”")
    assert client.post(url, {"verdict": "test", "name": "lamp"}).status_code == 403
    assert (added(trained), offers.waiting(trained).get().label) == ([], "lamp")


def test_a_stale_page_follows_a_merge_and_refuses_a_deleted_class(trained, ask, tell):
    query, lamp, book = ask(7), class_id(trained, "lamp"), class_id(trained, "book")
    classes.delete(trained.classes.get(pk=book))
    assertContains(tell(query, **{"class": book}), "has been deleted")
    classes.merge(trained.classes.get(pk=lamp), trained.classes.get(name="mug"))
    assertContains(tell(query, **{"class": lamp}), "Added photo.jpg to “mug”.")


def test_a_wrong_answers_outline_becomes_the_box(trained, ask_with, owner):
    correcting.correct(ask_with(shelf(0).crop((0, 0, 760, 320))), "cup", owner)
    [box] = boxes.of(*added(trained))
    assert (box.label, box.corners) == ("cup", pytest.approx(LEFT, abs=0.06))


def test_right_for_several_classes_boxes_each_as_its_own(trained, ask_with, owner):
    query = ask_with(shelf(0, 1))
    correcting.correct(query, query.result.match, owner)
    drawn = {box.label: box.corners for box in boxes.of(*added(trained))}
    assert drawn == {"mug": pytest.approx(LEFT, abs=0.06), "book": pytest.approx(RIGHT, abs=0.06)}
    assert Offer.objects.get().was_right


def test_an_editor_chooses_whether_an_offer_keeps_its_boxes(trained, ask_with, as_owner):
    for seed, form in [(0, {}), (1, {"outlined": "on"})]:
        offer = offers.offer(ask_with(shelf(seed).crop((0, 0, 760, 320))), right=True)
        assertContains(as_owner.get(reverse("review", args=[trained.pk])), "Keep the box")
        as_owner.post(reverse("decide_offer", args=[offer.pk]), {"decision": "accept", **form})
    assert [image.boxes.count() for image in added(trained)] == [0, 1]


def test_two_new_objects_of_one_photo_are_both_found_afterwards(trained, ask_with, ask, owner):
    parts = [ask_with(shelf(7, 8), area=area) for area in (LEFT, RIGHT)]
    for part, label in zip(parts, ["vase", "jug"], strict=True):
        correcting.correct(part, label, owner)
    assert [ask(seed).result.match for seed in (7, 8)] == ["vase", "jug"]
    whole, cutout = added(trained)
    assert [box.label for box in boxes.of(whole)] == ["vase", "jug"]
    assert (cutout.name, cutout.width, cutout.group) == (
        "photo-part.jpg",
        pytest.approx(320, abs=1),
        whole.group,
    )
    assert {each.name for each in queries.refresh_whole(parts[1]).result.counts} == {"vase", "jug"}
    correcting.undo(parts[1], owner)
    assert ([box.label for box in boxes.of(whole)], added(trained)) == (["vase"], [whole])


def test_one_object_of_a_shelf_is_added_without_the_others(trained, ask_with, owner):
    ask_with(shelf(0, 1))
    correcting.correct(ask_with(shelf(0, 1), area=RIGHT), "diary", owner)
    assert [(image.name, image.boxes.count()) for image in added(trained)] == [("photo-part.jpg", 0)]


def test_only_lookalikes_with_fewer_images_are_said_to_need_a_photo(trained, ask, tell, add_image):
    query = ask(7)
    for each in query.answer["classes"]:
        each["score"] = 0.3
    query.save()
    for angle in (20, 30):
        add_image(another_view(textured(1), angle), "book", "book.jpg")
    page = tell(query, **{"class": class_id(trained, "lamp")})
    assert page.redirect_chain[0][0].endswith(f"/?alike={class_id(trained, 'mug')}")
    assertContains(page, "This one looks alike")
    assertNotContains(tell(ask(0), **{"class": class_id(trained, "mug")}), "alike")


def test_a_photo_is_never_in_both_the_collection_and_the_test_set(trained, ask, tell):
    assertContains(tell(ask(7), verdict="test"), "A class needs a name")
    assertContains(tell(ask(7, area=LEFT), verdict="test", name="vase"), "Only a whole photo")
    assertContains(tell(ask(7), verdict="test", name="vase"), "in the test set, as “vase”")
    assertContains(tell(ask(7), name="vase"), "is in the test set")
    tell(ask(8), name="jug")
    assertContains(tell(ask(8), verdict="test", name="jug"), "cannot test it")
    assert ([image.role for image in added(trained)], ask(7).result.match) == (["test", "train"], None)


def test_the_api_corrects_and_gives_a_change_to_undo(trained, ask, owner, client):
    query, headers = ask(7), {"Authorization": f"Bearer {tokens.create(owner, 'test')}"}
    url = f"/api/v1/searches/{query.pk}"
    done = client.post(f"{url}/correct", {"class": "vase"}, "application/json", headers=headers).json()
    assert client.get(url, headers=headers).json()["match"] == "vase"
    client.post(f"/api/v1/changes/{done['change']['id']}/undo", headers=headers)
    assert (added(trained), trained.classes.count()) == ([], 3)


def test_searching_again_keeps_the_old_result_and_the_way_of_searching(trained, ask, owner, as_owner):
    old = ask(7, area=(0.1, 0.1, 0.9, 0.9))
    correcting.correct(ask(7), "vase", owner)
    page = as_owner.post(reverse("search_again", args=[old.pk]), follow=True)
    assertContains(page, "Before, it was no match.")
    assert (page.context["result"].match, page.context["query"].area) == ("vase", old.area)
    assert Query.objects.get(pk=old.pk).result.match is None
