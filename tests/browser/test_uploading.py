import re
import zipfile

from playwright.sync_api import expect

from tests.browser.steps import choose, drop_from_disk, new_collection
from tests.pictures import textured, write_folder


def write_many(folder, count):
    (folder / "things").mkdir(parents=True)
    for seed in range(count):
        textured(seed, (64, 64)).save(folder / "things" / f"{seed}.png")
    return folder


def expect_added(page, count):
    page.locator("#account").wait_for()
    expect(page.locator(".stat", has_text="Added").locator("strong")).to_have_text(str(count))


def test_a_dropped_folder_arrives_whole_despite_a_lost_request(page, tmp_path):
    new_collection(page, "Dropped")
    page.route("**/pieces/", lambda route: route.abort(), times=1)
    drop_from_disk(page, write_many(tmp_path / "photos", 130))
    page.get_by_role("button", name="Import", exact=True).click()
    expect_added(page, 130)
    assert len(page.errors) == 1
    page.errors.clear()


def test_an_upload_goes_on_after_a_reload(page, tmp_path):
    folder = write_many(tmp_path / "photos", 70)
    new_collection(page, "Resumed")
    page.get_by_text("Labelling options").click()
    page.get_by_label("Or give them all one label").fill("thing")
    page.route("**/pieces/", lambda route: None, times=1)
    choose(page, "Choose a folder", folder)
    expect(page.get_by_text(re.compile("(10|60) files to go"))).to_be_visible()
    page.get_by_role("button", name="Pause").click()
    expect(page.get_by_text("What was sent is kept")).to_be_visible()
    page.reload()
    expect(page.get_by_text("Unfinished")).to_be_visible()

    sent = []
    page.on("request", lambda request: sent.append(request.url))
    choose(page, "Choose a folder", folder)
    expect_added(page, 70)
    expect(page.get_by_role("cell", name="thing", exact=True).first).to_be_visible()
    assert sum(url.endswith("/pieces/") for url in sent) == 1


def test_a_large_zip_is_sent_in_chunks(page, tmp_path):
    folder = write_folder(tmp_path / "photos")
    with zipfile.ZipFile(tmp_path / "photos.zip", "w") as archive:
        archive.writestr("padding.bin", bytes(18 * 2**20))
        for path in folder.rglob("*.jpg"):
            archive.write(path, path.relative_to(folder))
    new_collection(page, "Zipped")
    sent = []
    page.on("request", lambda request: sent.append(request))
    choose(page, "Choose files", tmp_path / "photos.zip")
    expect_added(page, 6)
    assert sum(request.url.endswith("/pieces/") for request in sent) == 3  # 18 MB, 8 MB at a time


def test_a_folder_dropped_on_the_home_page_becomes_a_collection(page, tmp_path):
    new_collection(page, "Taken")
    page.goto("/")
    drop_from_disk(page, write_folder(tmp_path / "Taken", views=1), at=(5, 5))
    page.get_by_role("button", name="Create it").click()
    expect(page.get_by_role("alert")).to_contain_text("That name is taken")
    page.errors.clear()
    page.get_by_label("Name of the new collection").fill("Free")
    page.get_by_role("button", name="Create it").dblclick()
    expect_added(page, 3)

    page.get_by_role("link", name="Images", exact=True).click()
    page.locator(".side-list").get_by_role("link", name="mug").click()
    page.wait_for_url("**class=*")
    textured(9).save(tmp_path / "another.jpg")
    drop_from_disk(page, tmp_path / "another.jpg")
    page.get_by_role("button", name="Add to the class “mug”").click()
    expect_added(page, 1)
    expect(page.get_by_role("cell", name="mug", exact=True)).to_be_visible()


def test_a_form_goes_out_once_while_its_answer_is_on_the_way(page):
    page.goto("/collections/new/")
    page.get_by_label("Name").fill("Once")
    twice = """form => {
      const held = [];
      addEventListener("submit", (event) => held.push(event.defaultPrevented));
      form.requestSubmit();
      form.requestSubmit();
      return held;
    }"""
    assert page.locator("main form").evaluate(twice) == [False, True]
    page.wait_for_url("**/upload/")
