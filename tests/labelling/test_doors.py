import pytest
from django.urls import reverse

from recognition.curation import images
from recognition.labelling import deciding


@pytest.fixture
def editor(client, owner):
    client.force_login(owner)
    return client


def test_the_api_from_suggestions_to_withdrawal(api, trained, loose, labels):
    url = f"/collections/{trained.pk}/labelling"
    batch = api.get(f"{url}/by-class").json()["items"][0]
    name, ids = batch["class"]["name"], sorted(each["image_id"] for each in batch["images"])
    assert set(loose[name]) <= set(ids)
    accepted = [{"image_id": pk, "class_id": batch["class"]["id"]} for pk in loose[name]]
    assert (
        api.send("post", f"{url}/decisions", {"labels": accepted}).json()["summary"]
        == f"Labelled 3 images “{name}”."
    )
    asked = api.get(f"{url}/most-useful", {"skip": loose["vase"][:2]}).json()
    assert (asked["count"], asked["items"][0]["image_id"]) == (4, loose["vase"][2])
    assert {each["class"] for each in api.get(f"{url}/clusters").json()["items"]} == {None}
    api.send("post", f"{url}/unconfirmed", {"min_confidence": 0.8})
    assert api.get(url).json() == {
        "unlabelled": 3,
        "considered": 3,
        "sure": 0,
        "unconfirmed": 3,
        "reads_names": False,
    }
    assert [each["size"] for each in api.get(f"{url}/unconfirmed").json()["items"]] == [3]
    assert (
        sum(each["unconfirmed"] for each in api.get(f"/collections/{trained.pk}/images").json()["items"]) == 3
    )
    api.delete(f"{url}/unconfirmed")
    assert api.get(f"{url}/suggestions").json()["count"] == 6
    assert labels(loose[name]) == [name] * 3


def test_the_api_refuses_clearly(api, collection):
    url = f"/collections/{collection.pk}/labelling"
    assert api.get(url).json()["code"] == "not_searchable"
    assert api.send("post", f"{url}/decisions", {"labels": [{"image_id": 1}]}).status_code == 422
    assert api.send("post", f"{url}/names", {"names": ["x"] * 101}).status_code == 422


def test_one_form_accepts_corrects_and_turns_down(editor, trained, loose, labels):
    mug, lamp = (trained.classes.get(name=name).pk for name in ("mug", "lamp"))
    ids = [*loose["mug"], loose["vase"][0]]
    sent = {"class": mug, "image": ids, "ticked": ids[0], f"class-{ids[1]}": lamp, f"name-{ids[3]}": "vase"}
    page = editor.post(reverse("decide_labels", args=[trained.pk]), sent, follow=True)
    assert labels(ids) == ["mug", "lamp", "", "vase"]
    assert "Turned down the suggestion for 1 image." in page.text


@pytest.mark.parametrize("part", ["", "classes", "useful", "new", "model"])
def test_each_part_shows_in_every_state_and_names_stay_text(editor, trained, loose, part):
    def page():
        text = editor.get(reverse("labelling", args=[trained.pk]), {"part": part}).text
        assert "Label · Shop" in text
        assert "<i>" not in text
        return text

    everything = list(trained.images.values_list("pk", flat=True))
    trained.classes.filter(name="mug").update(name="<i>mug")
    trained.mark_changed()
    assert "9 to label · 6 done" in page()
    deciding.let_model_label(trained, 0)
    assert "9 unconfirmed" in page()
    images.relabel(trained, everything, None)
    assert "15 to label · 0 done" in page()
    images.relabel(trained, everything, "x")
    assert "Every image has a label" in page()


def test_an_untrained_collection_offers_to_train(editor, filled):
    assert "Train once to get suggestions" in editor.get(reverse("labelling", args=[filled.pk])).text


def test_the_waiting_page_reloads_once_there_is_a_model(editor, trained):
    response = editor.get(reverse("labelling", args=[trained.pk]), headers={"HX-Request": "true"})
    assert response["HX-Refresh"] == "true"


def test_refused_names_are_kept(editor, trained):
    text = editor.post(reverse("sort_by_names", args=[trained.pk]), {"names": "tall vase\njug"}).text
    assert "needs a model that was trained with SigLIP 2" in text
    assert "tall vase\njug</textarea>" in text


def test_the_viewer_confirms_changes_and_clears_a_label(editor, trained, loose, labels):
    deciding.let_model_label(trained, 0.8)
    pk = loose["mug"][0]
    assert "Given by the model" in editor.get(reverse("image", args=[pk])).text
    for name in ("mug", "mug", "cup", ""):
        assert "Saved" in editor.post(reverse("label_image", args=[pk]), {"name": name}).text
        assert labels([pk]) == [name]
    assert editor.get(reverse("images", args=[trained.pk])).text.count("/undo/") == 1
