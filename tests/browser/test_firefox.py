"""The main path in the system's own Firefox."""

import shutil

import pytest

from tests import servers
from tests.browser import marionette
from tests.browser.steps import PASSWORD
from tests.pictures import another_view, textured, write_folder

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")

pytestmark = [
    pytest.mark.browser,
    pytest.mark.servers,
    pytest.mark.skipif(not FIREFOX, reason="Firefox is not installed"),
]


def test_from_the_first_account_to_a_search_and_an_undone_edit(tmp_path, tmp_path_factory):
    archive = shutil.make_archive(tmp_path / "photos", "zip", write_folder(tmp_path / "photos", views=1))
    another_view(textured(0)).save(tmp_path / "photo.jpg")
    profile = tmp_path_factory.mktemp("profile")
    with servers.Site(tmp_path) as site, marionette.launched(FIREFOX, profile) as firefox:
        firefox.open(site.start().setup_url)
        for field, text in {"username": "ada", "password1": PASSWORD, "password2": PASSWORD}.items():
            firefox.type(f"id_{field}", text)
        firefox.click("Create account")
        firefox.click("New collection")
        firefox.type("id_name", "Shop")
        firefox.click("Create collection")
        firefox.type("files", archive)
        firefox.click("Search with a photo")

        firefox.type("photo", tmp_path / "photo.jpg")
        assert firefox.call("GetElementText", id=firefox.find("//*[@id='verdict']//h2")) == "mug"
        assert firefox.call("GetElementText", id=firefox.find("//*[@id='frame']//span")).startswith("mug")
        firefox.click("Search a part")
        firefox.press(marionette.ENTER)
        firefox.find("//button[@id='whole']")
        firefox.click("mug-0.jpg")
        firefox.find("//dialog[@open][contains(., 'line up in both pictures')]")

        firefox.open(f"{site.url}/images/1/boxes/")
        firefox.press("b")
        firefox.press("s")
        firefox.click("Undo")
        firefox.find("//*[@id='toasts'][contains(., 'Undone: Saved 1 box')]")
