import pytest
from playwright.sync_api import expect

from tests.browser.steps import PHONE
from tests.pictures import write_folder

LABEL = "/collections/1/label/"
ONE_LABEL_EACH = """
from recognition.curation import images
shop = Collection.objects.get()
shop.images.update(image_class=None, unconfirmed=False)
shop.mark_changed()
for name in {names}:
    images.relabel(shop, [shop.images.get(name__startswith=name + "-0").pk], name)
"""


@pytest.fixture(scope="module")
def label(site, open_page, tmp_path_factory):
    """Leaves one image labelled of each class named, among four views each of a mug, a book and a lamp."""
    folder = write_folder(tmp_path_factory.mktemp("shop"), views=4)
    site.command("import_images", "Shop", folder, "--layout", "none")
    site.command("train", "Shop")
    return lambda *names: site.python(ONE_LABEL_EACH.format(names=names))


def expect_counts(page, text):
    expect(page.locator("#labelling-counts")).to_have_text(text)
    page.wait_for_load_state()


def test_by_keyboard_alone(page, label):
    label("mug", "book", "lamp")
    page.goto(LABEL)
    for key in ("ArrowRight", "2", "1", "ArrowRight", "2", "ArrowRight", " "):
        page.keyboard.press(key)
    expect(page.locator("#tally")).to_have_text("1 ticked · 1 corrected · 1 left unlabelled")
    page.locator(".candidate [list]").last.fill("jug")
    page.keyboard.press("Enter")
    expect(page.locator("#tally")).to_have_text("1 ticked · 2 corrected")
    page.keyboard.press("Enter")
    expect_counts(page, "6 to label · 6 done")
    page.keyboard.press("u")
    expect_counts(page, "9 to label · 3 done")
    page.goto(f"{LABEL}?part=useful")
    page.keyboard.press("1")
    expect_counts(page, "8 to label · 4 done")


@pytest.mark.parametrize("page", [PHONE], indirect=True)
def test_from_a_cluster_to_a_confirmed_label_on_a_phone(page, label):
    label()
    page.goto(LABEL)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
    page.get_by_label("Class name", exact=True).fill("thing")
    page.get_by_role("button", name="Name these").tap()
    expect_counts(page, "8 to label · 4 done")
    page.get_by_role("button", name="Label the rest").tap()
    page.get_by_role("button", name="Label all 8").tap()
    expect_counts(page, "0 to label · 4 done · 8 unconfirmed")
    page.locator(".enlarge").first.tap()
    page.locator("#save-label").tap()
    page.get_by_text("Saved").wait_for()
    page.locator("#dialog [data-close]").tap()
    expect_counts(page, "0 to label · 5 done · 7 unconfirmed")
    page.get_by_role("button", name="Withdraw all 7").tap()
    expect_counts(page, "7 to label · 5 done")
