from playwright.sync_api import expect

from tests.files import write
from tests.pictures import encoded, textured


def test_a_price_is_edited_in_place_and_undone(site, page, open_page, tmp_path):
    write(tmp_path, {"007.jpg": encoded(textured(0)), "list.csv": "SKU,Name,Price\n007,Mug,$4.50"})
    site.command("import_images", "Shop", tmp_path)
    stale = open_page()
    for each in (page, stale):
        each.goto("/collections/1/records/")
    price = page.get_by_label("Price of 007")

    price.fill("cheap")
    price.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Price takes an amount")
    price.press("Escape")
    expect(price).to_have_value("$4.50")
    page.errors.clear()

    for text in ("$5", "$6"):
        price.fill(text)
        price.blur()
        expect(price).to_have_text(text)
    stale.get_by_label("Price of 007").fill("$7")
    stale.keyboard.press("Enter")
    expect(stale.get_by_role("alert")).to_contain_text("changed Price to “$6”")
    stale.context.close()

    page.get_by_role("button", name="Undo").click()
    expect(price).to_have_value("$5")
