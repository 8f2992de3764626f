import pytest
from django.urls import reverse

from recognition.curation import boxes
from recognition.curation.boxes import LabelledBox
from recognition.indexing import index_new_images
from recognition.searching.box_proposals import propose
from tests.curation.test_correcting import LEFT, RIGHT
from tests.pictures import shelf


@pytest.fixture
def add_indexed(trained, add_image):
    def add(picture, label=None):
        image = add_image(picture, label)
        index_new_images(trained)
        return image

    return add


def test_each_object_without_a_box_is_proposed(add_indexed, as_owner):
    image = add_indexed(shelf(0, 1))
    sent = as_owner.post(reverse("proposed_boxes", args=[image.pk])).json()
    proposed = {box["label"]: box["corners"] for box in sent["boxes"]}
    assert proposed == {"mug": pytest.approx(LEFT, abs=0.06), "book": pytest.approx(RIGHT, abs=0.06)}
    assert (sent["shown"].keys(), boxes.of(image)) == (proposed.keys(), [])
    boxes.replace(image, [LabelledBox("mug", LEFT)])
    assert [box.label for box in propose(image)] == ["book"]


def test_an_image_does_not_propose_itself(add_indexed):
    assert propose(add_indexed(shelf(7), "vase")) == []


def test_a_persons_label_names_the_one_thing_that_was_found(add_indexed):
    assert [box.label for box in propose(add_indexed(shelf(0), "cup"))] == ["cup"]


def test_an_untrained_collection_says_why_it_proposes_nothing(filled, as_owner):
    response = as_owner.post(reverse("proposed_boxes", args=[filled.images.first().pk]))
    assert (response.status_code, "trained" in response.json()["error"]) == (400, True)


def test_boxes_are_of_one_object_from_half_their_union():
    assert boxes.is_same_object((0, 0, 0.5, 1), (0, 0, 1, 1))
    assert not boxes.is_same_object((0, 0, 0.49, 1), (0, 0, 1, 1))
    assert not boxes.is_same_object((0, 0, 0.1, 0.1), (0.9, 0.9, 1, 1))


def test_the_editor_steps_through_the_list_that_led_to_it(filled, as_owner, ids):
    first, second, third = ids("mug-1") + ids("book-1") + ids("lamp-1")
    url, gallery = reverse("image_page", args=[second]), reverse("images", args=[filled.pk]) + "?q=-1"

    def steps(query, referrer=""):
        context = as_owner.get(url + query, headers={"Referer": referrer}).context
        return context["previous"], context["next"], context["back"]

    assert steps("?class=&q=-1", f"http://testserver{gallery}") == (first, third, gallery)
    assert steps(f"?among={third},{second},&back=/history/", f"http://testserver{url}") == (
        third,
        None,
        "/history/",
    )
    own_class = gallery.replace("q=-1", f"class={filled.classes.get(name='book').pk}")
    assert steps("") == steps("?back=//example.com/") == (*ids("book-0"), None, own_class)
