from playwright.sync_api import expect


def test_a_new_site_gives_an_answer_in_two_clicks(page):
    page.get_by_role("button", name="Try the sample").click()
    page.get_by_role("button", name="Two things in one picture").click()
    expect(page.locator(".tag")).to_have_count(2)
