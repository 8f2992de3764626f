"""Each form of the API's reference page, sent as the page fills it in."""

import json
import uuid

import pytest

from tests.pictures import another_view, textured, write_folder

NEW_TOKEN = "from recognition.teams import tokens; print(tokens.create(User.objects.get(), 'x'))"


def with_ids(route):
    """Stands in for typing the ids, which the page takes in only after a pause."""
    schema = route.fetch().json()
    for operation in (each for path in schema["paths"].values() for each in path.values()):
        for parameter in operation["parameters"]:
            if parameter["in"] == "path":
                parameter["example"] = str(uuid.uuid4()) if parameter["name"] == "search_id" else 1
    route.fulfill(json=schema)


@pytest.fixture
def execute(page, site, tmp_path):
    """Runs an operation with the id 1 and a photo of a mug, and gives the response."""
    site.command("import_images", "Shop", write_folder(tmp_path / "photos", views=1))
    site.python("Collection.objects.update(training_settings={'descriptors': ['sift']})")
    site.command("train", "Shop")
    another_view(textured(0)).save(tmp_path / "photo.jpg")
    page.set_default_timeout(60_000)
    page.route("**/openapi.json", with_ids)
    page.goto("/api/v1/docs")
    page.get_by_role("button", name="Authorize", exact=True).click()
    page.locator(".modal-ux input").fill(site.python(NEW_TOKEN))
    page.locator(".modal-ux .authorize").click()
    page.locator(".modal-ux .btn-done").click()

    def run(name):
        # Real clicks would wait for the long page to scroll and settle, many times over.
        block = page.locator(f".opblock[id$='-{name}']")
        block.locator(".opblock-summary-control").dispatch_event("click")
        block.locator(".execute").wait_for()
        for button in block.locator("[data-property-name=files] .json-schema-form-item-add").all():
            button.dispatch_event("click")
        for field in block.locator("input[type=file]").all():
            field.set_input_files(tmp_path / "photo.jpg")
        with page.expect_response("**/api/v1/**") as answer:
            block.locator(".execute").dispatch_event("click")
        block.locator(".opblock-summary-control").dispatch_event("click")
        return answer.value

    return run


def test_no_form_is_invalid_or_changes_a_field_that_was_left_alone(page, execute):
    paths = page.request.get("/api/v1/openapi.json").json()["paths"].values()
    forms = [op["operationId"] for path in paths for op in path.values() if "requestBody" in op]
    answers = {name: execute(name) for name in [*forms, "find_similar"]}
    page.errors.clear()
    assert {name: each.text() for name, each in answers.items() if each.status in (400, 422, 500)} == {}
    assert answers["search"].json()["match"] == "mug"
    assert json.loads(answers["accept_offer"].request.post_data) == {"class": None, "outlined": False}
    for name in ("change_collection", "change_class", "change_field"):
        assert set(json.loads(answers[name].request.post_data).values()) == {None}
