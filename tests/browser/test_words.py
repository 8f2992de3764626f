"""Words, filters and searching everywhere, and what the address keeps of them."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.steps import PHONE, drop_from_disk
from tests.pictures import another_view, textured, write_folder

LIST = "class,Name,Room,Price\nmug,Blue mug,Kitchen,5\nbook,Blue book,Study,12\nlamp,Red lamp,Study,40\n"


@pytest.fixture(scope="module")
def mug(site, open_page, tmp_path_factory):
    """Stocks a shop, and gives a photo of its mug."""
    folder = tmp_path_factory.mktemp("words")
    (write_folder(folder / "shop") / "prices.csv").write_text(LIST)
    site.command("import_images", "Shop", folder / "shop")
    site.command("train", "Shop")
    another_view(textured(0)).save(folder / "photo.jpg")
    return folder / "photo.jpg"


@pytest.mark.parametrize("page", [{}, PHONE], indirect=True, ids=["wide", "phone"])
def test_the_address_keeps_words_filters_and_the_opened_image(mug, page):
    page.goto("/")
    page.get_by_role("searchbox").fill("blue")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="2 results").click()
    titles = page.locator(".tile strong")
    page.get_by_label("Sort").select_option("-Price")
    expect(titles).to_have_text(["Blue book", "Blue mug"])
    if not page.get_by_label("Price, to").is_visible():
        page.locator("#filter-panel > summary").click()
    page.get_by_label("Price, to").fill("10")
    page.keyboard.press("Enter")
    expect(titles).to_have_text(["Blue mug"])
    titles.click()
    expect(page).to_have_url(re.compile(r"q=blue&max.Price=10&.*sort=-Price&open=\d+$"))
    page.reload()
    expect(page.locator("#dialog-title")).to_have_text("Blue mug")
    page.keyboard.press("Escape")
    expect(page).not_to_have_url(re.compile("open="))
    page.go_back()
    expect(titles).to_have_text(["Blue book", "Blue mug"])


def test_a_photo_dropped_on_the_home_page_is_found_and_then_narrowed(mug, page):
    page.goto("/")
    drop_from_disk(page, mug, at=(300, 130))
    expect(page.get_by_role("heading", name="Blue mug")).to_be_visible()
    page.get_by_role("button", name="Open the result").click()
    page.locator("#narrowing > summary").click()
    page.get_by_role("checkbox", name="Study").check()
    expect(page.locator("ol.tiles .tile")).to_have_count(4)
    expect(page.get_by_text("Compared only with what fits Room=Study")).to_be_visible()
    page.locator("ol.tiles .tile").first.click()
    expect(page).to_have_url(re.compile("open="))
    page.reload()
    expect(page.locator("#dialog")).to_be_visible()


def test_the_gallery_reopens_its_image(mug, page):
    page.goto("/collections/1/images/?q=study")
    page.locator(".tile").first.click()
    expect(page).to_have_url(re.compile("open="))
    page.reload()
    for title in ("Blue book", "Red lamp"):
        with page.expect_response(re.compile(r"/images/\d+/\?")):
            page.get_by_role("button", name="Next image").click()
        expect(page.locator("#dialog-title")).to_have_text(title)
