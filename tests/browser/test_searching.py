"""From an upload, through a real worker, to the overlay."""

import io

import numpy as np
import pytest
from PIL import Image, ImageColor, ImageDraw
from pillow_heif import register_heif_opener
from playwright.sync_api import expect

from recognition.views.overlay import HUES
from tests.browser.steps import PHONE, choose, drop_from_disk, hand_over, new_collection
from tests.pictures import encoded, textured, write_folder

MUG_AT, BOOK_AT = (0.05, 0.25, 0.45, 0.75), (0.55, 0.25, 0.95, 0.75)


def scene(*seeds):
    picture = Image.new("RGB", (800, 480), "white")
    for seed, corner in zip(seeds, [(40, 120), (440, 120)], strict=False):
        picture.paste(textured(seed), corner)
    return picture


def pattern(kind, seed):
    """No two are the same object, yet all of a kind look alike."""
    random = np.random.default_rng([seed, len(kind)])
    picture = Image.new("RGB", (240, 180), "white")
    draw = ImageDraw.Draw(picture)
    for x, y, size in random.uniform((0, 0, 3), (240, 180, 12), (70, 3)):
        colour = tuple(random.integers(0, 160, 3).tolist())
        if kind == "rings":
            draw.circle((x, y), size, outline=colour, width=2)
        else:
            draw.line([(x - size * 2, y - size), (x, y + size), (x + size * 2, y - size)], colour, width=3)
    return picture


def upload_and_train(page, name, folder):
    new_collection(page, name)
    choose(page, "Choose a folder", folder)
    page.get_by_role("link", name="Search with a photo").click()
    page.get_by_role("heading", name="Search with a photo").wait_for()
    assert page.errors == []
    return page.url


@pytest.fixture(scope="module")
def search_url(open_page, tmp_path_factory):
    return upload_and_train(open_page(), "Shop", write_folder(tmp_path_factory.mktemp("photos"), views=1))


def search(page, url, picture, kind="drop"):
    page.goto(url)
    hand_over(page, kind, "photo.jpg", encoded(picture))
    page.wait_for_url("**/searches/**")


def share_of(inner, outer):
    """Where one element is within another, as shares of its width and height."""
    box, frame = inner.bounding_box(), outer.bounding_box()
    corners = [[box["x"], box["y"]], [box["x"] + box["width"], box["y"] + box["height"]]]
    return (np.subtract(corners, [frame["x"], frame["y"]]) / [frame["width"], frame["height"]]).ravel()


def point_on_photo(page, x, y):
    page.locator("#frame").scroll_into_view_if_needed()
    frame = page.locator("#frame").bounding_box()
    return {"x": frame["x"] + x * frame["width"], "y": frame["y"] + y * frame["height"]}


def expect_only_the_book(page):
    expect(page.get_by_role("button", name="Whole photo")).to_be_visible()
    expect(page.locator(".tag")).to_contain_text(["book"])
    assert share_of(page.locator("#frame polygon"), page.locator(".photo")) == pytest.approx(
        BOOK_AT, abs=0.03
    )


@pytest.mark.parametrize("suffix", ["jpg", "heic"])
def test_the_outline_lies_on_the_object_in_a_rotated_photo(page, search_url, tmp_path, suffix):
    register_heif_opener()
    exif = Image.Exif()
    exif[0x0112] = 6
    scene(0).transpose(Image.Transpose.ROTATE_90).save(tmp_path / f"a.{suffix}", exif=exif.tobytes())
    page.goto(search_url)
    choose(page, "Choose a photo", tmp_path / f"a.{suffix}")

    expect(page.locator("#verdict h2")).to_have_text("mug")
    photo = page.locator(".photo")
    assert photo.evaluate("img => img.decode().then(() => img.naturalWidth / img.naturalHeight)") == 800 / 480
    assert share_of(page.locator("#frame polygon"), photo) == pytest.approx(MUG_AT, abs=0.03)


def test_back_and_reload_work(page, search_url):
    search(page, search_url, scene(1), "paste")
    page.reload()
    expect(page.locator("#verdict h2")).to_have_text("book")
    page.go_back()
    expect(page.get_by_role("heading", name="Search with a photo")).to_be_visible()
    expect(page.locator("#searching")).to_be_hidden()


def test_a_dragged_rectangle_searches_only_that_part(page, search_url):
    search(page, search_url, scene(0, 1))
    expect(page.locator(".tag")).to_have_count(2)
    page.mouse.move(**point_on_photo(page, 0.99, 0.9))
    page.mouse.down()
    page.mouse.move(**point_on_photo(page, 0.5, 0.1), steps=4)
    page.mouse.up()
    expect_only_the_book(page)
    expect(page.locator("#selection")).to_be_visible()
    page.get_by_role("button", name="Whole photo").click()
    expect(page.locator(".tag")).to_have_count(2)


def test_a_part_can_be_chosen_by_keyboard(page, search_url):
    search(page, search_url, scene(0, 1))
    page.get_by_role("button", name="Search a part").press("Enter")
    for key in ["ArrowRight"] * 7 + ["Enter"]:
        page.keyboard.press(key)
    expect_only_the_book(page)


@pytest.mark.parametrize("page", [PHONE], indirect=True)
def test_a_part_can_be_chosen_on_a_phone(page, search_url):
    search(page, search_url, scene(0, 1))
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
    page.get_by_role("button", name="Search a part").tap()
    devtools = page.context.new_cdp_session(page)
    start, end = point_on_photo(page, 0.5, 0.1), point_on_photo(page, 0.99, 0.9)
    for kind, points in [("touchStart", [start]), ("touchMove", [end]), ("touchEnd", [])]:
        devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    expect_only_the_book(page)


@pytest.mark.parametrize("page", [{"viewport": {"width": 1280, "height": 600}}], indirect=True)
def test_a_part_keeps_the_pages_place_and_the_first_answer(page, search_url):
    search(page, search_url, scene(0, 1))
    whole = page.url
    page.get_by_role("button", name="Search a part").click()
    place = page.evaluate("scrollY")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Whole photo")).to_be_visible()
    assert page.evaluate("scrollY") == place > 0
    assert page.url.endswith(page.locator("#feedback").get_attribute("action").removesuffix("feedback/"))
    page.goto(whole)
    expect(page.locator(".tag")).to_have_count(2)


def test_a_dropped_folder_is_searched_as_a_batch(page, search_url, tmp_path):
    page.goto(search_url)
    drop_from_disk(page, write_folder(tmp_path / "photos", views=1))
    page.get_by_role("button", name="Search with each photo").click()
    expect(page.locator(".stat", has_text="Match").locator("strong")).to_have_text("3")


def test_a_result_opens_beside_the_photo_with_matched_points(page, search_url):
    search(page, search_url, scene(0))
    page.locator(".tile").first.click()
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("line up in both pictures")
    expect(dialog.locator(".links")).to_be_visible()
    assert share_of(dialog.locator(".links"), dialog.locator("img").first)[0] == pytest.approx(0.1, abs=0.08)
    detail = share_of(dialog.locator(".detail"), dialog.locator("img").last)
    assert detail == pytest.approx([0, 0, 1, 1], abs=0.03)
    page.keyboard.press("ArrowRight")
    expect(dialog.get_by_role("heading")).not_to_have_text("mug")
    page.keyboard.press("Escape")
    expect(dialog).to_be_hidden()


def test_the_heat_map_and_the_label_map_can_be_switched_on(page, tmp_path):
    for kind in ("rings", "chevrons"):
        (tmp_path / kind).mkdir()
        for seed in range(10):
            pattern(kind, seed).save(tmp_path / kind / f"{seed}.png")
    search(page, upload_and_train(page, "Patterns", tmp_path), pattern("rings", 99))
    heat_map, label_map = page.get_by_alt_text("Heat map"), page.get_by_alt_text("Label map")
    expect(heat_map).to_be_hidden()
    page.get_by_role("radio", name="Heat map").check()
    expect(heat_map).to_be_visible()
    page.get_by_text("Advanced").click()
    of_regions = label_map.get_attribute("src")
    page.get_by_label("Label map method").select_option(label="The paper’s pyramid vote, L = 3")
    expect(label_map).not_to_have_attribute("src", of_regions)
    expect(label_map).to_be_visible()
    expect(page.get_by_label("Legend")).to_contain_text("rings")
    finer = label_map.get_attribute("src")
    page.get_by_label("Label map method").select_option("2")
    expect(label_map).not_to_have_attribute("src", finer)


def test_the_download_has_the_outline_on_it(page, search_url):
    search(page, search_url, scene(0))
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert download.value.suggested_filename == "photo-annotated.jpg"
    saved = np.array(Image.open(io.BytesIO(download.value.path().read_bytes())), int)
    across_the_left_edge = saved[len(saved) // 2, 40:60]
    assert np.abs(across_the_left_edge - ImageColor.getrgb(HUES[0])).max(axis=1).min() < 30


def test_the_counts_and_the_outlines_lead_to_each_other(page, search_url):
    search(page, search_url, scene(0, 1))
    page.mouse.click(**point_on_photo(page, 0.75, 0.5))
    expect(page.locator("#counts").get_by_role("button", expanded=True)).to_contain_text("book")
    expect(page.locator(".tag")).to_contain_text(["book"])
    expect(page.locator(".is-dimmed")).to_have_attribute("data-label", "mug")
    page.get_by_role("button", name="Search book number 1 alone").click()
    expect_only_the_book(page)


def test_zooming_keeps_the_point_under_the_pointer(page, search_url):
    search(page, search_url, scene(0))
    point, before = point_on_photo(page, 0.3, 0.4), page.locator("#frame").bounding_box()
    page.mouse.dblclick(**point)
    after = page.locator("#frame").bounding_box()
    assert after["width"] == pytest.approx(3 * before["width"], abs=1)
    assert (point["x"] - after["x"]) / after["width"] == pytest.approx(0.3, abs=0.01)
    assert share_of(page.locator("#frame polygon"), page.locator(".photo")) == pytest.approx(MUG_AT, abs=0.03)


PLACE_LABELS = """async ([outlines, size]) => {
  const { placeLabels } = await import("/static/js/label-placement.js");
  return placeLabels(outlines, size, (text) => 7 * text.length);
}"""


@pytest.mark.parametrize("count", [2, 8, 40, 300])
def test_labels_never_cover_each_other_or_leave_the_photo(page, count):
    random, size = np.random.default_rng(count), [358, 268]
    for _ in range(10):
        boxes = [[*at, *(at + random.uniform(8, 90, 2))] for at in random.uniform(0, (300, 220), (count, 2))]
        outlines = [
            {
                "key": "ABCDEFG"[n % 7],
                "name": "x" * (5 + n % 50),
                "score": "99%",
                "box": box,
                "corner": box[:2],
            }
            for n, box in enumerate(np.array(boxes).tolist())
        ]
        labels = page.evaluate(PLACE_LABELS, [outlines, size])
        assert labels[0]["text"] == "A xxxxx · 99%"
        assert count > 40 or all(labels)
        placed = np.array([[at["x"], at["y"], at["x"] + at["width"], at["y"] + 20] for at in labels if at])
        assert (placed >= 0).all()
        assert (placed[:, 2:] <= size).all()
        overlaps = (placed[:, None, :2] < placed[:, 2:]).all(axis=2)
        assert (overlaps & overlaps.T).sum() == len(placed)


def test_an_unreadable_file_gets_a_message_and_stops_nothing(page, search_url):
    page.goto(search_url)
    hand_over(page, "drop", "notes.jpg", b"not a picture")
    expect(page.get_by_role("alert")).to_contain_text("notes.jpg")
    page.errors.clear()
    hand_over(page, "drop", "photo.jpg", encoded(scene(50)))
    expect(page.locator("#verdict h2")).to_have_text("No match")
