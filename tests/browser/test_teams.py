from playwright.sync_api import expect

from tests.browser.conftest import PATIENCE_MS
from tests.browser.steps import PASSWORD
from tests.pictures import another_view, textured, write_folder


def test_an_owner_invites_a_colleague_and_opens_the_search(page, chromium, site, tmp_path):
    site.command("import_images", "Shop", write_folder(tmp_path / "photos"))
    site.command("train", "Shop")
    page.goto("/collections/1/settings/")
    page.get_by_role("button", name="Turn on").click()
    public_url = page.get_by_label("Public address").input_value()
    page.locator("#invitation_role").select_option("Editor")
    page.get_by_role("button", name="Create link").click()
    link = page.get_by_label("Link", exact=True).input_value()
    page.get_by_role("dialog").get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    page.reload()
    expect(page.get_by_role("button", name="Revoke")).to_have_count(1)

    with chromium.new_context() as stranger:
        guest = stranger.new_page()
        guest.goto(public_url)
        another_view(textured(1)).save(tmp_path / "photo.jpg")
        guest.locator("#photo").set_input_files(tmp_path / "photo.jpg")
        expect(guest.locator("#verdict h2")).to_have_text("book", timeout=PATIENCE_MS)
        guest.goto(link)
        guest.get_by_label("Username").fill("grace")
        guest.get_by_label("Password", exact=True).fill(PASSWORD)
        guest.get_by_label("Password again").fill(PASSWORD)
        guest.get_by_role("button", name="Create account").click()
        expect(guest.get_by_role("link", name="Add images")).to_be_visible()

    page.reload()
    page.get_by_label("Role of grace", exact=True).press("ArrowDown")
    page.reload()
    expect(page.get_by_label("Role of grace", exact=True).locator(":checked")).to_have_text("Editor")
    expect(page.get_by_role("button", name="Save the role")).to_have_count(0)
    page.get_by_label("Role of grace", exact=True).select_option("Viewer")
    page.get_by_role("button", name="Save the role of grace").click()
    expect(page.get_by_text("The role of grace is now viewer.")).to_be_visible()


def test_a_new_token_works_in_the_reference_which_needs_no_other_site(page, site):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto("/account/tokens/")
    page.get_by_label("Name").fill("Till")
    page.get_by_role("button", name="Create token").click()
    token = page.get_by_label("Token", exact=True).input_value()
    page.goto("/api/v1/docs#/Members/who_am_i")
    page.get_by_role("button", name="Authorize", exact=True).click()
    page.locator(".modal-ux input").fill(token)
    page.locator(".modal-ux .authorize").click()
    page.locator(".modal-ux .btn-done").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"username": "ada"')
    assert not [url for url in asked if not url.startswith((site.url, "data:"))]
