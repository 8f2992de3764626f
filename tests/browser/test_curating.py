import json

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import PATIENCE_MS
from tests.browser.steps import PHONE, choose, hand_over
from tests.pictures import another_view, encoded, shelf, textured, write_folder


@pytest.fixture(scope="module")
def shop(site, open_page, tmp_path_factory):
    """The address of a trained collection. Its images are book-0 to book-2, then the lamps and the mugs."""
    site.command("import_images", "Shop", write_folder(tmp_path_factory.mktemp("shop"), views=3))
    site.command("train", "Shop")
    # Pinned, so that no automatic retrain can be what makes a change show.
    site.python("Collection.objects.update(pinned=True)")
    return "/collections/1/"


def tile(page, name):
    return page.locator("#gallery .tile", has_text=name)


def expect_selected(page, count):
    expect(page.locator("#selected")).to_have_text(f"{count} selected")


def undo(page):
    page.get_by_role("button", name="Undo").click()
    page.get_by_text("Undone:").wait_for()


def open_editor(page, shop, name):
    page.goto(f"{shop}images/")
    tile(page, name).click()
    page.get_by_role("link", name="Draw boxes").click()
    page.wait_for_url("**/boxes/*")
    page.locator("#canvas").scroll_into_view_if_needed()


def place(page, x, y):
    frame = page.locator("#canvas").bounding_box()
    return {"x": frame["x"] + x * frame["width"], "y": frame["y"] + y * frame["height"]}


def drag(page, start, end):
    page.mouse.move(**place(page, *start))
    page.mouse.down()
    page.mouse.move(**place(page, *end), steps=4)
    page.mouse.up()


def swipe(page, start, end):
    devtools = page.context.new_cdp_session(page)
    middle = [(a + b) / 2 for a, b in zip(start, end, strict=True)]
    for kind, points in [("Start", [start]), ("Move", [middle]), ("Move", [end]), ("End", [])]:
        touches = [place(page, *point) for point in points]
        devtools.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": touches})


def saved(page):
    with page.expect_navigation():
        page.get_by_role("button", name="Save").click()
    stored = json.loads(page.locator("#stored-boxes").text_content())
    return [(box["label"], pytest.approx(box["corners"], abs=0.006)) for box in stored]


def test_a_range_is_relabelled_and_that_is_undone(page, shop):
    page.goto(f"{shop}images/")
    page.get_by_label("Select book-1.jpg").check()
    tile(page, "lamp-1").click(modifiers=["Shift"])
    expect_selected(page, 4)
    page.get_by_role("button", name="Label", exact=True).click()
    expect(page.locator("#class-names option")).to_have_count(3)
    page.keyboard.type("<b>x</b>\n")
    page.get_by_text("Labelled 4 images “<b>x</b>”.").wait_for()
    expect(tile(page, "<b>x</b>")).to_have_count(4)
    undo(page)
    expect(page.locator("#gallery strong")).to_have_text(["book"] * 3 + ["lamp"] * 3 + ["mug"] * 3)
    expect(page.get_by_role("navigation", name="Classes").get_by_role("link")).to_have_count(3)


def test_the_keyboard_selects_deletes_and_restores(page, shop):
    page.goto(f"{shop}images/")
    tile(page, "book-0").focus()
    for key in ("Space", "ArrowRight", "ArrowRight", "Shift+ArrowRight"):
        page.keyboard.press(key)
    expect_selected(page, 3)
    page.keyboard.press("Delete")
    page.get_by_role("link", name="Trash").click()
    page.wait_for_url("**class=trash")
    expect(page.locator("#gallery .muted")).to_have_text(["book-0.jpg", "book-2.jpg", "lamp-0.jpg"])
    page.keyboard.press("Control+a")
    page.get_by_role("button", name="Restore").click()
    page.get_by_text("Restored 3 images.").wait_for()


def test_a_class_is_described_and_merged(page, shop):
    page.goto(f"{shop}images/")
    page.get_by_role("link", name="lamp").click()
    page.get_by_role("button", name="Edit class").click()
    page.get_by_label("Notes").fill("Tall")
    page.get_by_label("Link").fill("not a link")
    page.get_by_role("button", name="Save").click()
    page.get_by_text("must be a web address").wait_for()
    page.errors.clear()
    page.get_by_label("Link").fill("example.com/lamp")
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="https://example.com/lamp").wait_for()
    page.get_by_label("More for this class").click()
    page.get_by_role("button", name="Merge into").click()
    page.keyboard.type("book\n")
    expect(page.locator("#gallery .tile")).to_have_count(6)
    undo(page)
    expect(page.locator("#gallery .tile")).to_have_count(3)


def test_boxes_with_a_mouse(page, shop):
    open_editor(page, shop, "mug-0")
    drag(page, (0.4, 0.5), (0.1, 0.1))
    drag(page, (0.2, 0.2), (0.3, 0.3))
    drag(page, (0.5, 0.6), (0.6, 0.8))
    drag(page, (0.7, 0.1), (1.02, 0.4))
    page.get_by_label("Class of box 2").fill("=1+1")
    drag(page, (0.7, 0.6), (0.9, 0.9))
    page.get_by_label("Delete box 3").click()
    assert saved(page) == [("mug", [0.2, 0.2, 0.6, 0.8]), ("=1+1", [0.7, 0.1, 1, 0.4])]
    undo(page)
    expect(page.locator(".drawn")).to_have_count(0)


def test_boxes_with_the_keyboard(page, shop):
    open_editor(page, shop, "mug-1")
    for key in ["b", "Delete", "Control+z", "b", "Delete"]:
        page.keyboard.press(key)
    page.locator(".drawn").focus()
    for key in [*["ArrowLeft"] * 5, *["Shift+ArrowDown"] * 3, "Enter"]:
        page.keyboard.press(key)
    page.keyboard.type("lamp\n")
    assert saved(page) == [("lamp", [0.25, 0.3, 0.65, 0.73])]


@pytest.mark.parametrize("page", [PHONE], indirect=True)
def test_boxes_with_a_finger(page, shop):
    open_editor(page, shop, "mug-2")
    swipe(page, (0.1, 0.1), (0.5, 0.6))
    swipe(page, (0.3, 0.3), (0.4, 0.4))
    swipe(page, (0.6, 0.7), (0.8, 0.9))
    assert saved(page) == [("mug", [0.2, 0.2, 0.8, 0.9])]


def search(page, shop, seed, angle=12):
    page.goto(shop)
    hand_over(page, "drop", "vase.jpg", encoded(another_view(textured(seed), angle)))
    page.wait_for_url("**/searches/**")
    expect(page.locator("#stages")).to_contain_text("model version 1")
    return page.locator("#verdict h2").text_content()


def test_an_upload_a_relabel_and_a_delete_show_with_no_retrain(page, shop, tmp_path):
    textured(8).save(tmp_path / "bowl.jpg")
    page.goto(f"{shop}upload/?label=bowl")
    choose(page, "Choose files", [tmp_path / "bowl.jpg"])
    page.locator("#account").wait_for()
    assert search(page, shop, 8) == "bowl"
    for keys, answer in [(["l", *"dish", "Enter"], "dish"), (["Delete"], "No match")]:
        page.goto(f"{shop}images/?q=bowl")
        page.get_by_label("Select bowl.jpg").check()
        for key in keys:
            page.keyboard.press(key)
        page.get_by_role("button", name="Undo").wait_for()
        assert search(page, shop, 8) == answer


def test_a_corrected_photo_becomes_a_class_with_no_retrain(page, shop):
    assert search(page, shop, 7, angle=5) == "No match"
    page.get_by_role("button", name="Something else").click()
    page.get_by_label("Another class").fill("../x")
    page.keyboard.press("Enter")
    page.get_by_text("Added vase.jpg to “../x”.").wait_for()
    assert search(page, shop, 7, angle=20) == "../x"


def test_a_folder_is_searched_as_a_batch(page, shop, tmp_path):
    page.goto(shop)
    page.get_by_role("link", name="Search with a whole folder").click()
    page.wait_for_url("**/batches/")
    choose(page, "Choose a folder", write_folder(tmp_path / "photos", views=1))
    expect(page.locator(".batch-photos strong")).to_have_text(["book", "lamp", "mug"], timeout=PATIENCE_MS)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    assert len(download.value.path().read_text().splitlines()) == 4
    page.get_by_role("link", name="mug-0.jpg").click()
    expect(page.locator("#verdict h2")).to_have_text("mug")
    page.get_by_role("link", name="Back to the batch").click()
    expect(page.get_by_role("button", name="Add to the collection")).to_be_disabled()
    page.get_by_role("button", name="Select the matches").click()
    page.get_by_role("button", name="Add to the collection").click()
    expect(page.locator(".batch-photos .badge")).to_have_text(["Added"] * 3)
    undo(page)
    expect(page.locator(".batch-photos select")).to_have_count(3)


@pytest.mark.parametrize("page", [PHONE], indirect=True)
def test_one_tap_on_a_phones_first_screen_teaches_a_class(page, shop):
    assert search(page, shop, 9) == "No match"
    choice = page.locator("#verdict").get_by_role("button", name="It’s this one").last
    expect(choice).to_be_in_viewport(ratio=1)
    name = choice.locator("strong").text_content()
    choice.tap()
    expect(page.locator("#verdict h2")).to_have_text(name)
    undo(page)
    expect(page.locator("#verdict h2")).to_have_text("No match")


def test_proposed_boxes_are_saved_only_once_accepted(page, shop, tmp_path):
    shelf(0, 1, 2).save(tmp_path / "shelf.jpg")
    page.goto(f"{shop}upload/")
    choose(page, "Choose files", [tmp_path / "shelf.jpg"])
    page.get_by_role("button", name="Import", exact=True).click()
    page.locator("#account").wait_for()
    open_editor(page, shop, "shelf")
    waiting = page.locator(".proposed:visible")
    expect(waiting).to_have_count(3)
    expect(page.locator("#save")).to_be_disabled()
    page.keyboard.press("a")
    expect(waiting).to_have_count(0)
    page.keyboard.press("Control+z")
    page.get_by_role("button", name="Dismiss lamp").click()
    page.mouse.click(**place(page, 0.5, 0.5))
    drag(page, (0.5, 0.5), (0.2, 0.5))
    expect(waiting).to_have_text(["mug"])
    [(label, corners)] = saved(page)
    assert (label, corners.expected) == ("book", pytest.approx([0.06, 0.125, 0.34, 0.875], abs=0.06))


def test_a_key_stays_out_of_the_label_and_a_typed_label_is_a_step(page, shop):
    open_editor(page, shop, "book-2")
    page.keyboard.press("b")
    field = page.locator("#box-list input").last
    expect(field).to_have_value("book")
    for label in ("cover", "spine"):
        field.fill(label)
        field.press("Enter")
    page.keyboard.press("ArrowRight")
    for label in ("spine", "cover", "book"):
        page.locator("#step-back").click()
        expect(field).to_have_value(label)
