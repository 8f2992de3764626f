"""Chromium against a real `serve`. Each test module gets a site of its own, with its admin signed in."""

import pytest
from playwright.sync_api import expect, sync_playwright

from tests import servers
from tests.browser.steps import PASSWORD

# Generous, since a worker's first job may have to compile its kernels while other tests share the cores.
PATIENCE_MS = 360_000
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def chromium():
    path = servers.program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture(scope="module")
def site(chromium, tmp_path_factory):
    with servers.Site(tmp_path_factory.mktemp("site")) as site:
        yield site.start()


@pytest.fixture(scope="module")
def open_page(chromium, site):
    """Opens the site in a new window, as the admin whom the first start's link made."""
    with chromium.new_context() as first_visit:
        page = first_visit.new_page()
        page.goto(site.setup_url)
        page.get_by_label("Username").fill("ada")
        page.get_by_label("Password", exact=True).fill(PASSWORD)
        page.get_by_label("Password again").fill(PASSWORD)
        page.get_by_role("button", name="Create account").click()
        page.get_by_role("button", name="Try the sample").wait_for()
        signed_in = first_visit.storage_state()

    def open_(**device):
        page = chromium.new_context(base_url=site.url, storage_state=signed_in, **device).new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.errors = []
        page.on("pageerror", lambda error: page.errors.append(str(error)))
        page.on("console", lambda message: message.type == "error" and page.errors.append(message.text))
        page.goto("/")
        return page

    return open_


@pytest.fixture
def page(open_page, request):
    """Fails its test if the console shows an error. A test that causes one clears `page.errors`."""
    page = open_page(**getattr(request, "param", {}))
    yield page
    page.context.close()
    assert page.errors == []
