import json

import pytest
from playwright.sync_api import expect

from tests.browser.steps import PHONE
from tests.pictures import another_view, textured, write_folder

CHART = "canvas => Chart.getChart(canvas).data.datasets.map((each) => each.borderColor ?? each.label)"


@pytest.fixture(scope="module")
def accuracy(site, open_page, tmp_path_factory):
    """The report's address, on a collection in which one mug is labelled as a book."""
    folder = write_folder(tmp_path_factory.mktemp("shop"), views=4)
    another_view(textured(0), 30).save(folder / "book" / "stray.jpg")
    site.command("import_images", "Shop", folder)
    site.command("train", "Shop")
    return f"/collections/{site.python('print(Collection.objects.get().pk)')}/accuracy/"


@pytest.fixture
def report(page, accuracy):
    page.goto(accuracy)
    page.get_by_role("heading", name="How good is it?").wait_for()
    return page


def test_a_report_follows_training_and_leads_to_its_photos(report):
    expect(report.get_by_text("Tested with 13 photos")).to_be_visible()
    report.locator(".matrix .diagonal a").first.click()
    report.locator(".pair button").first.click()
    expect(report.get_by_role("dialog")).to_be_visible()


def test_a_wrong_label_is_fixed_in_one_click(report):
    expect(report.locator("#mislabelled")).to_contain_text("stray.jpg")
    report.get_by_role("button", name="Label as mug").click()
    expect(report.get_by_role("button", name="Undo")).to_be_visible()
    expect(report.locator("#mislabelled")).to_have_count(0)


def test_the_threshold_is_set_from_its_chart(report, site):
    slider = report.get_by_role("slider")
    slider.fill("0")
    expect(report.locator("[data-shows=refused]")).to_have_text("0%")
    expect(report.locator("[data-shows=simulated_false_match]")).to_have_text("100%")
    slider.fill("0.85")
    report.get_by_role("button", name="Use this threshold").click()
    expect(report.get_by_text("now needs a confidence of 85%")).to_be_visible()
    assert site.python("print(Collection.objects.get().threshold)") == "0.85"


@pytest.mark.parametrize("page", [{"color_scheme": "dark"}], indirect=True)
def test_charts_follow_the_theme_and_print_light(report):
    canvas = report.locator("canvas")
    dark = canvas.evaluate(CHART)
    report.evaluate("dispatchEvent(new Event('beforeprint'))")
    printed = canvas.evaluate(CHART)
    report.get_by_role("button", name="Switch between light and dark").click()
    assert canvas.evaluate(CHART) == printed != dark
    report.emulate_media(media="print")
    expect(report.get_by_role("slider")).to_be_hidden()


@pytest.mark.parametrize("page", [PHONE], indirect=True)
def test_it_fits_a_phone_and_exports(report):
    assert report.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
    report.get_by_text("Export").click()
    with report.expect_download() as download:
        report.get_by_role("link", name="as JSON").click()
    assert json.loads(download.value.path().read_text())["queries"] == 13


def test_the_papers_comparisons_run_on_demand(report):
    report.get_by_role("link", name="Compare methods").click()
    report.get_by_role("button", name="Compare the scorings").click()
    report.get_by_role("rowheader", name="using the answers").wait_for()
    report.get_by_role("button", name="Draw the curves").click()
    report.get_by_role("rowheader", name="Naive Bayes").wait_for()
    report.wait_for_load_state()
    assert [len(canvas.evaluate(CHART)) for canvas in report.locator("canvas").all()] == [6, 5, 4, 4]
