"""Live scanning with Chromium's fake camera, and the public search inside another website."""

import http.server
import threading
from contextlib import contextmanager
from functools import partial

import pytest
from playwright.sync_api import expect

from tests import servers
from tests.browser.conftest import PATIENCE_MS, QUIET
from tests.browser.steps import PHONE
from tests.pictures import another_view, encoded, textured, write_folder

FRAMES_A_SECOND = 30
HIDE = """(hidden) => {
  Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
}"""


@pytest.fixture(scope="module")
def shop(site, open_page, tmp_path_factory):
    site.command("import_images", "Shop", write_folder(tmp_path_factory.mktemp("shop") / "photos"))
    site.command("train", "Shop")
    page = open_page()
    page.goto("/collections/1/settings/")
    page.get_by_role("button", name="Turn on").click()
    page.get_by_label("Public address").wait_for()
    yield page
    page.context.close()


@pytest.fixture
def camera(chromium, site, shop, tmp_path):
    """Opens a phone whose camera shows `textured(seed)` for each of `seeds` in turn, four seconds each."""
    browsers = []

    def open_(*seeds, allowed=True):
        film = tmp_path / "camera.mjpeg"
        frames = (encoded(another_view(textured(seed)).resize((640, 480))) for seed in seeds)
        film.write_bytes(b"".join(frame * 4 * FRAMES_A_SECOND for frame in frames))
        flags = ["--use-fake-device-for-media-stream", f"--use-file-for-fake-video-capture={film}"]
        flags.append("--use-fake-ui-for-media-stream" + ("" if allowed else "=deny"))
        browser = chromium.browser_type.launch(
            executable_path=servers.program("chromium"), args=QUIET + flags
        )
        browsers.append(browser)
        return browser.new_page(base_url=site.url, storage_state=shop.context.storage_state(), **PHONE)

    yield open_
    for browser in browsers:
        browser.close()


@contextmanager
def website(folder):
    """Serves `folder` from another origin."""
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://localhost:{server.server_port}"
        finally:
            server.shutdown()


def hold_frames(page):
    """The requests with frames, which then wait for the test to answer them."""
    held = []
    page.route(
        "**/scan/", lambda route: held.append(route) if route.request.method == "POST" else route.continue_()
    )
    return held


def wait_until(page, condition):
    for _ in range(300):
        if condition():
            return
        page.wait_for_timeout(100)
    pytest.fail("It did not happen.")


def test_the_answer_follows_the_camera_with_no_shutter(camera, site):
    page = camera(0, 1, 9)
    page.goto("/collections/1/")
    page.get_by_role("link", name="Scan live").click()
    current = page.locator("#scanner:not(.is-stale)")
    expect(current.locator("h2")).to_have_text("mug", timeout=PATIENCE_MS)
    expect(current.locator("polygon")).to_be_in_viewport()
    expect(current.locator("h2")).to_have_text("book")
    expect(page.locator("#scanner.is-stale #scan-status")).to_contain_text("Nothing recognized")
    page.get_by_role("button", name="Pause").click()
    expect(page.get_by_text("Last seen")).to_be_visible()
    expect(page.locator("#scanner polygon")).to_be_hidden()
    page.goto("/collections/1/history/")
    expect(page.get_by_text("No searches yet")).to_be_visible()


def test_one_frame_is_in_flight_and_none_while_hidden(camera):
    page = camera(0, 1)
    held = hold_frames(page)
    page.goto("/collections/1/scan/")
    wait_until(page, lambda: held)
    page.wait_for_timeout(5000)  # the scene changes meanwhile
    assert len(held) == 1
    track = page.evaluate_handle("document.querySelector('video').srcObject.getTracks()[0]")
    page.evaluate(HIDE, True)
    assert track.evaluate("track => track.readyState") == "ended"
    held[0].continue_()
    # The late answer is not passed off as what the camera sees now.
    expect(page.locator("#scanner.is-stale h2")).to_have_text("mug", timeout=PATIENCE_MS)
    page.wait_for_timeout(1500)
    assert len(held) == 1
    page.evaluate(HIDE, False)
    wait_until(page, lambda: len(held) == 2)


def test_it_waits_out_a_limit_and_stops_at_a_refusal(camera):
    page = camera(0)
    held = hold_frames(page)
    page.goto("/public/1/scan/")
    wait_until(page, lambda: held)
    held[0].fulfill(status=429, headers={"Retry-After": "6"}, json={"error": "Too many."})
    expect(page.locator("#scan-status")).to_have_text("Too many searches. Trying again in 2 s.")
    assert len(held) == 1
    wait_until(page, lambda: len(held) == 2)
    held[1].fulfill(status=404)
    expect(page.get_by_role("alert")).to_have_text("That is no longer there.")
    page.unroute("**/scan/")
    page.get_by_role("button", name="Start the camera").click()
    expect(page.locator("#scanner:not(.is-stale) h2")).to_have_text("mug", timeout=PATIENCE_MS)


def test_a_refused_camera_is_explained(camera):
    page = camera(0, allowed=False)
    page.goto("/collections/1/scan/")
    expect(page.get_by_role("alert")).to_contain_text("The camera is blocked")
    page.get_by_role("link", name="Use a photo").click()
    expect(page.get_by_role("button", name="Take a photo")).to_be_visible()


def test_the_snippets_work_on_a_listed_website_and_on_no_other(shop, camera, tmp_path):
    another_view(textured(1)).save(photo := tmp_path / "photo.jpg")
    with website(tmp_path) as listed, website(tmp_path) as unlisted:
        shop.get_by_role("textbox", name="Website").fill(f"{listed}/index.html")
        shop.get_by_role("button", name="Allow").click()
        snippets = [
            shop.get_by_label(f"Snippet {kind}").input_value() for kind in ("for a frame", "with a script")
        ]
        (tmp_path / "index.html").write_text("\n".join(['<!doctype html><meta charset="utf-8">', *snippets]))
        page = camera(0)
        page.goto(listed)
        page.locator("#treesight-photo").set_input_files(photo)
        expect(page.locator("#treesight-answer")).to_have_text("book", timeout=PATIENCE_MS)
        frame = page.frame_locator("iframe")
        frame.get_by_role("link", name="Scan live").click()
        expect(frame.locator("#verdict h2")).to_have_text("mug")
        frame.get_by_role("link", name="Use a photo").click()
        frame.get_by_role("button", name="Choose a photo").wait_for()
        page.frames[1].wait_for_load_state()
        frame.locator("#photo").set_input_files(photo)
        expect(frame.locator("#verdict h2")).to_have_text("book")
        expect(frame.locator("#verdict img").first).not_to_have_js_property("naturalWidth", 0)

        with page.expect_console_message(lambda message: "frame-ancestors" in message.text):
            page.goto(unlisted)
        page.locator("#treesight-photo").set_input_files(photo)
        expect(page.locator("#treesight-answer")).to_contain_text("not available")


def test_a_result_is_shared_and_the_link_revoked(shop, page, tmp_path):
    another_view(textured(1)).save(photo := tmp_path / "photo.jpg")
    page.goto("/collections/1/")
    page.locator("#photo").set_input_files(photo)
    page.get_by_role("button", name="Share").click()
    page.get_by_role("button", name="Create link").click()
    link = page.get_by_label("Link", exact=True).input_value()
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    other = page.context.new_page()
    other.goto(link)
    expect(other.locator("#verdict h2")).to_have_text("book")
    page.get_by_role("button", name="Revoke link").click()
    expect(page.get_by_text("That link no longer works.")).to_be_visible()
    other.reload()
    expect(other.get_by_role("heading", name="This link does not work")).to_be_visible()
