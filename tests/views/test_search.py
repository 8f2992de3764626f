import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone
from PIL import Image
from pytest_django.asserts import assertContains, assertNotContains

from recognition import access
from recognition.forms.search import SearchForm
from recognition.models import Image as StoredImage
from tests.pictures import another_view, encoded, textured
from tests.records import fill

MUG = encoded(another_view(textured(0)))


@pytest.fixture
def ask(as_owner, collection):
    def post(content, name="photo.jpg", **fields):
        url = reverse("ask", args=[collection.pk])
        return as_owner.post(url, {"photo": SimpleUploadedFile(name, content), **fields}).json()

    return post


def test_a_match_is_named_and_outlined_at_its_own_address(as_owner, trained, ask):
    response = as_owner.get(ask(MUG)["url"])
    assertContains(response, "<h2>mug</h2>")
    assertContains(response, "<polygon points=")
    assertContains(response, "SIFT")


def test_an_unknown_photo_gets_the_nearest_guesses(as_owner, trained, ask):
    response = as_owner.get(ask(encoded(textured(50)))["url"])
    assertContains(response, "No match")
    assertContains(response, "Nearest guesses")


@pytest.mark.parametrize(
    ("picture", "word"), [(Image.new("RGB", (200, 200), "white"), "blank"), (textured(0, (6, 6)), "small")]
)
def test_a_picture_with_nothing_to_go_on_says_so(as_owner, trained, ask, picture, word):
    assert word in as_owner.get(ask(encoded(picture))["url"]).context["result"].message


@pytest.mark.parametrize("content", [b"", b"not a picture"])
def test_an_unreadable_file_is_refused_and_not_kept(trained, ask, content):
    assert ask(content)["error"]
    assert not trained.queries.exists()


def test_an_untrained_collection_says_so(filled, ask):
    assert "train" in ask(MUG)["error"]


def test_the_scheme_can_be_chosen(as_owner, trained, ask):
    stages = as_owner.get(ask(MUG, scheme="surf")["url"]).context["result"].stages
    assert "surf" in stages
    assert "sift" not in stages


def test_a_part_and_its_options_outlast_a_reload(as_owner, query):
    url = reverse("result", args=[query.pk])
    sent = as_owner.post(url, {"area": "[0.1, 0.1, 0.9, 0.9]", "scheme": "fused"})
    response = as_owner.get(sent["HX-Push-Url"])
    assert response.context["form"]["area"].initial == [0.1, 0.1, 0.9, 0.9]
    assertContains(response, '<option value="fused" selected>')
    assertContains(response, "Share of the vote")


def test_maps_that_a_model_cannot_give_are_not_offered(as_owner, query):
    assert as_owner.get(reverse("result", args=[query.pk])).context["layers"] == [
        "outlines",
        "labels",
        "plain",
    ]


def test_a_results_label_map_is_offered_with_no_further_search(as_owner, query):
    mug = query.result.match_class_id
    query.answer["label_map"] = {
        "box": [0, 0, 9, 9],
        "cells": [[mug, -1]],
        "classes": [{"id": mug, "name": "mug"}],
    }
    query.save()
    page = as_owner.get(reverse("result", args=[query.pk]))
    assert ("labels" in page.context["layers"], page.context["overlay"].legend[0][0]) == (True, "mug")
    assertNotContains(page, "pyramid vote")


def test_an_ambiguous_answer_names_the_candidates(as_owner, query):
    for entry, name, score in zip(query.answer["classes"], ["a", "<b>", "c"], [0.45, 0.4, 0.01], strict=True):
        query.collection.classes.filter(pk=entry["id"]).update(name=name)
        entry.update(score=score)
    query.answer.update(match=None, matched=False, match_class_id=None, match_image=None, reason="ambiguous")
    query.save()
    assertContains(as_owner.get(reverse("result", args=[query.pk])), "<strong>a or &lt;b&gt;</strong>")


@pytest.mark.parametrize("area", ["[0.5, 0, 0.5, 1]", "[0, 0, 2, 1]", "[0, 0, 1]", '[0, 0, "1", 1]', "x"])
def test_a_part_must_be_a_rectangle_inside_the_photo(area):
    assert "area" in SearchForm({"area": area}).errors


def test_comparing_shows_the_points_that_line_up(as_owner, query):
    first, second = query.answer["images"][:2]
    response = as_owner.get(reverse("compare", args=[query.pk, first["id"]]))
    assertContains(response, "line up in both pictures")
    assert (response.context["previous"], response.context["next"]) == (None, second["id"])


def test_comparing_stays_within_the_collection(as_owner, query, owner):
    other = access.create_collection("Other", owner)
    image = StoredImage.objects.create(collection=other, width=1, height=1)
    assert as_owner.get(reverse("compare", args=[query.pk, image.pk])).status_code == 404


def test_an_old_result_leaves_out_images_deleted_since(as_owner, query):
    query.collection.images.filter(name="mug-0.jpg").update(trashed_at=timezone.now())
    assertNotContains(as_owner.get(reverse("result", args=[query.pk])), "mug-0.jpg")


def test_users_text_stays_text(as_owner, trained, ask):
    markup = "<b>x</b>"
    trained.name = trained.description = markup
    trained.save()
    trained.classes.filter(name="mug").update(name=markup, notes=markup, link="javascript:alert(1)")
    trained.images.update(name=markup)
    fill(trained.classes.get(name=markup), {markup: markup, "items": "12 in stock"})
    trained.mark_changed()
    image = trained.images.filter(image_class__name=markup).first()
    result = ask(MUG)["url"]
    pages = [
        reverse("home"),
        reverse("search", args=[trained.pk]),
        reverse("images", args=[trained.pk]) + f"?class={image.image_class_id}",
        reverse("upload", args=[trained.pk]) + f"?label={markup}",
        reverse("image", args=[image.pk]),
        reverse("compare", args=[trained.queries.get().pk, image.pk]),
        result,
    ]
    for url in pages:
        html = as_owner.get(url).text
        assert "&lt;b&gt;x&lt;/b&gt;" in html, url
        assert markup not in html, url
        assert 'href="javascript:' not in html, url
    assertContains(as_owner.get(result), "<dd>12 in stock</dd>")
