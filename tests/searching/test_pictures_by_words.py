"""The real text tower, on the sample's pictures."""

import pytest
from django.conf import settings as site_settings
from PIL import Image

from recognition import indexing
from recognition.jobs import kinds
from recognition.jobs.inline import run_here
from recognition.searching.filters import Criteria
from recognition.searching.listing import Listing

PICTURES = site_settings.BASE_DIR / "recognition" / "sample" / "pictures"


@pytest.mark.networks
def test_words_in_several_languages_find_what_a_picture_shows(settings, collection, add_image):
    def add(number, name):
        add_image(Image.open(PICTURES / f"{name}.jpg").convert("RGB"), name=f"{number}.jpg")

    def first(text):
        return [item.name for item in Listing(collection, Criteria.of(text))[:1]]

    settings.USE_LEARNED = True
    for number, name in enumerate(["chelsea", "coffee", "coins"]):
        add(number, name)
    assert not run_here(kinds.TRAIN, collection).error
    assert first("a tabby cat") == first("eine Katze") == ["0.jpg"]
    assert first("una taza de café") == ["1.jpg"]
    assert first("a rocket on its launch pad") == []

    add(3, "rocket")
    indexing.index_new_images(collection)
    assert first("a rocket on its launch pad") == ["3.jpg"]

    settings.USE_LEARNED = False
    assert (first("a tabby cat"), first("2.jpg")) == ([], ["2.jpg"])
