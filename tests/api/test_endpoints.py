import io
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from recognition.importing import uploads
from recognition.models import Query
from recognition.models.results import SearchResult
from tests.pictures import write_folder
from tests.world import photo


@pytest.fixture
def url(collection):
    return f"/collections/{collection.pk}"


@pytest.fixture
def with_worker(monkeypatch, run_jobs):
    """Jobs run while a request waits for them."""
    monkeypatch.setattr(uploads, "_pause", run_jobs)


@pytest.mark.django_db(transaction=True)
def test_a_search_answers_as_the_command_does_and_keeps_nothing(api, url, trained, tmp_path):
    (tmp_path / "photo.jpg").write_bytes(photo().read())
    printed = io.StringIO()
    call_command("search", "Shop", tmp_path / "photo.jpg", "--json", "--top=2", stdout=printed)
    answer = api.post(f"{url}/search", {"image": photo(), "top": 2}).json()
    assert answer | {"seconds": None} == json.loads(printed.getvalue()) | {"seconds": None}
    assert SearchResult.model_validate(answer).match == "mug"
    assert not Query.objects.exists()


def test_a_search_of_a_part_and_of_no_picture(api, url, trained):
    assert api.post(f"{url}/search", {"image": photo(), "area": "0,0,.8,1"}).json()["area"] == [0, 0, 0.8, 1]
    assert api.post(f"{url}/search", {"image": photo(), "area": "1,0,0,1"}).json()["code"] == "invalid"
    text = SimpleUploadedFile("a.jpg", b"text")
    assert api.post(f"{url}/search", {"image": text}).json()["code"] == "unreadable_image"


def test_similar_images_leave_the_image_itself_out(api, trained):
    first, second = trained.images.filter(image_class__name="book")
    found = [image["id"] for image in api.get(f"/images/{first.pk}/similar").json()["images"]]
    assert found[0] == second.pk and first.pk not in found


def test_adding_an_image_tells_what_became_of_it(api, url, trained, with_worker):
    def add(image, label):
        response = api.post(f"{url}/images", {"image": image, "class": label})
        return response.status_code, response.json().get("outcome") or response.json()["code"]

    assert add(photo(7, 0, "blob"), "teapot") == (201, "added")
    assert api.post(f"{url}/search", {"image": photo(7)}).json()["match"] == "teapot"
    assert add(photo(7, 0), "teapot") == (200, "duplicate")
    assert add(photo(7, 0), "kettle") == (200, "conflict")
    assert add(SimpleUploadedFile("a.jpg", b"text"), "") == (422, "unreadable_image")
    (conflict,) = api.get(f"{url}/conflicts").json()["items"]
    api.send("post", f"{url}/conflicts/{conflict['id']}", {"keep": "new"})
    assert api.get(f"/images/{conflict['image_id']}").json()["class"] == "kettle"


def test_with_no_worker_an_image_waits(api, url, run_jobs):
    response = api.post(f"{url}/images", {"image": photo(), "wait": 0})
    assert response.status_code == 202
    run_jobs()
    (line,) = api.get(f"/imports/{response.json()['import_id']}/files").json()["items"]
    assert (line["path"], line["outcome"], line["class"]) == ("photo.jpg", "added", "")


def test_feedback_reaches_an_editor_who_accepts_it(api, api_of, url, trained, teammate):
    viewer = api_of(teammate)
    kept = viewer.post(f"{url}/search", {"image": photo(), "keep": True}).json()["search_id"]
    assert [each["match"] for each in viewer.get(f"{url}/searches").json()["items"]] == ["mug"]
    assert api.get(f"{url}/searches").json()["count"] == 0
    viewer.send("put", f"/searches/{kept}/feedback", {"verdict": "wrong", "class": "cup"})
    (offer,) = api.get(f"{url}/offers").json()["items"]
    assert (offer["class"], offer["offered_by"]) == ("cup", "teammate")
    api.send("post", f"/offers/{offer['id']}/accept")
    assert api.get(f"{url}/classes?q=cup").json()["items"][0]["image_count"] == 1


def test_boxes_and_classes_are_edited_and_undone(api, url, filled):
    image, boxes = filled.images.first(), {"boxes": [{"class": "handle", "box": [0.1, 0.2, 0.5, 1]}]}
    api.send("put", f"/images/{image.pk}/boxes", boxes)
    assert api.get(f"/images/{image.pk}/boxes").json() == boxes
    book, _, lamp, _ = (each["id"] for each in api.get(f"{url}/classes").json()["items"])
    api.send("patch", f"/classes/{book}", {"notes": "Paperback", "background": True})
    change = api.send("post", f"/classes/{lamp}/merge", {"into": book}).json()
    merged = api.get(f"/classes/{book}").json()
    assert (merged["notes"], merged["background"], merged["image_count"]) == ("Paperback", True, 4)
    assert api.post(f"/changes/{change['id']}/undo").json() == {"left_alone": 0}
    assert api.get(f"/classes/{lamp}").json()["image_count"] == 2


def test_only_editors_list_the_trash(api, api_of, url, filled, teammate):
    api.delete(f"/images/{filled.images.first().pk}")
    assert api.get(f"{url}/images?shelf=trash").json()["count"] == 1
    assert api_of(teammate).get(f"{url}/images?shelf=trash").status_code == 403


def test_images_move_only_where_the_caller_may_edit(api, api_of, url, filled, outsider):
    theirs = api_of(outsider).send("post", "/collections", {"name": "Theirs"}).json()["id"]
    ids = list(filled.images.values_list("pk", flat=True))
    assert api.send("post", f"{url}/images/move", {"image_ids": ids, "to": theirs}).status_code == 404
    taking = api_of(outsider).send("post", f"/collections/{theirs}/images/trash", {"image_ids": ids})
    assert (taking.status_code, filled.images.live().count()) == (409, 6)


def test_training_rolling_back_and_reports(api, url, trained, run_jobs):
    assert api.send("post", f"{url}/train", {"settings": {"nonsense": 1}}).status_code == 409
    job = api.post(f"{url}/train", b"", "application/json").json()
    run_jobs()
    assert api.get(f"/jobs/{job['id']}").json()["state"] == "done"
    new, old = api.get(f"{url}/versions").json()["items"]
    assert (new["active"], old["active"]) == (True, False)
    assert api.get(f"/versions/{new['id']}/compare/{old['id']}").json()["old_id"] == old["id"]
    api.post(f"/versions/{old['id']}/activate")
    assert api.get(f"{url}/training").json()["pinned"]
    report = api.get(f"{url}/reports").json()["items"][0]
    assert api.get(f"/reports/{report['id']}").json()["top1"] == report["top1"]


def test_members_and_invitations(api, client, url, outsider):
    added = api.send("post", f"{url}/members", {"username": "outsider", "role": "viewer"}).json()
    assert (
        api.send("patch", f"{url}/members/{added['user_id']}", {"role": "editor"}).json()["role"] == "editor"
    )
    link = api.send("post", f"{url}/invitations", {"role": "viewer"}).json()
    assert client.get(link["url"]).status_code == 200
    assert api.get(f"{url}/invitations").json()["items"] == [link["invitation"]]
    api.delete(f"/invitations/{link['invitation']['id']}")
    assert client.get(link["url"]).status_code == 404


def test_an_admin_indexes_a_folder_and_rescans_it_from_its_page(
    api_of, admin_user, admin_client, url, tmp_path, run_jobs
):
    api, folder = api_of(admin_user), write_folder(tmp_path / "scans")
    scan = api.send("post", f"{url}/folders", {"path": str(folder)}).json()
    run_jobs()
    assert api.get(f"/imports/{scan['id']}").json()["outcomes"] == {"added": 6}
    (folder / "mug" / "new.jpg").write_bytes(photo().read())
    assert "Rescan" in admin_client.get(f"{url}/folders/").text
    assert "There is no folder" in admin_client.post(f"{url}/folders/", {"path": f"{folder}/none"}).text
    rescan = admin_client.post(f"{url}/folders/", {"path": str(folder)}).url
    run_jobs()
    assert api.get(rescan.rstrip("/")).json()["outcomes"]["added"] == 1
