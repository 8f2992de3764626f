"""Retraining and rolling back, with real workers."""

from playwright.sync_api import expect

from tests.browser.conftest import PATIENCE_MS
from tests.browser.steps import hand_over
from tests.pictures import another_view, encoded, textured, write_folder


def open_training(page, site, name, folder):
    site.command("import_images", name, write_folder(folder))
    page.goto("/")
    page.get_by_role("link", name=name).click()
    page.get_by_role("link", name="Training", exact=True).click()


def expect_heading(page, text):
    expect(page.get_by_role("heading", name=text)).to_be_visible(timeout=PATIENCE_MS)


def test_retrain_compare_and_roll_back(page, site, tmp_path):
    open_training(page, site, "Shop", tmp_path / "photos")
    page.get_by_role("button", name="Train now").click()
    expect_heading(page, "Version 1 is in use")

    (tmp_path / "more" / "vase").mkdir(parents=True)
    textured(7).save(tmp_path / "more" / "vase" / "front.jpg")
    (tmp_path / "more" / "labels.csv").write_text("file,class\nvase/front.jpg,vase\n")
    page.get_by_role("button", name="Pin").click()
    site.command("import_images", "Shop", tmp_path / "more")
    page.get_by_role("link", name="Choose settings").click()
    page.get_by_label("Tree depth").fill("4")
    page.get_by_role("button", name="Train with these settings").click()
    expect_heading(page, "Version 2 is in use")
    expect(page.get_by_text("Tree depth: 4")).to_be_visible()

    page.get_by_role("link", name="Compare version 1").click()
    expect(page.get_by_role("row", name="Tree depth 6 4")).to_be_visible()
    page.get_by_role("button", name="Roll back to version 1").click()
    expect_heading(page, "Version 1 is in use")
    expect(page.get_by_text("It is pinned")).to_be_visible()

    page.get_by_role("link", name="Search", exact=True).click()
    expect_heading(page, "Search with a photo")
    hand_over(page, "drop", "photo.jpg", encoded(another_view(textured(7))))
    expect_heading(page, "vase")
    assert site.python("print(Query.objects.get().answer['version'])") == "1"


def test_cancel_a_training_and_try_it_again(page, site, tmp_path):
    open_training(page, site, "Archive", tmp_path / "photos")
    page.get_by_role("button", name="Train now").click()
    page.get_by_role("button", name="Cancel").click()
    expect_heading(page, "Training was cancelled")

    page.get_by_role("navigation", name="Training").get_by_role("link", name="Jobs").click()
    page.get_by_role("button", name="Try again").click()
    page.get_by_role("main").get_by_role("link", name="Training", exact=True).click()
    expect(page.get_by_text("Version 1 is active.")).to_be_visible(timeout=PATIENCE_MS)
