"""Words and filters on a search with a photo, and searching everywhere."""

import io

import pytest

from recognition import access
from recognition.jobs import kinds
from recognition.jobs.inline import run_here
from recognition.models import Image
from recognition.searching import everywhere
from recognition.searching.filters import ANYTHING, Criteria
from recognition.searching.narrowing import NothingLeft
from recognition.searching.search import search
from recognition.storage import originals
from recognition.vision import SearchOptions
from recognition.vision.features.sift import Sift
from tests.pictures import encoded, textured
from tests.records import fill
from tests.world import photo


@pytest.fixture
def priced(trained):
    for name, price in (("mug", "5"), ("book", "12"), ("lamp", "40")):
        fill(trained.classes.get(name=name), {"Price": price})
    return trained


@pytest.fixture
def archive(owner):
    archive = access.create_collection("Archive", owner)
    for seed, name in ((5, "map"), (6, "poster")):
        Image.objects.create(
            collection=archive,
            image_class=archive.classes.create(name=name),
            name=f"{name}.jpg",
            content_hash=originals.save(io.BytesIO(encoded(textured(seed)))),
            width=320,
            height=240,
        )
    run_here(kinds.TRAIN, archive)
    return archive


def test_filters_apply_before_ranking(priced):
    result = search(priced, photo(), SearchOptions(top=1), criteria=Criteria.of("", ["Price>=20"]))
    assert [each.class_name for each in result.images] == [each.name for each in result.classes] == ["lamp"]
    assert not result.matched
    assert search(priced, photo(), criteria=Criteria.of("mug", ["Price<=20"])).match == "mug"


def test_no_match_stands_when_a_better_one_was_filtered_out(priced):
    result = search(priced, photo(), SearchOptions(threshold=0), criteria=Criteria.of("book"))
    assert (result.matched, result.match, result.match_image, result.reason) == (
        False,
        None,
        None,
        "filtered",
    )
    assert (result.match_name, result.classes[0].name) == ("", "book")


def test_filters_that_leave_nothing_are_refused(priced):
    with pytest.raises(NothingLeft):
        search(priced, photo(), criteria=Criteria.of("", ["Price>=99"]))


def test_a_photo_is_found_wherever_it_lives_and_its_features_are_extracted_once(
    trained, archive, owner, monkeypatch
):
    empty, calls, extract = access.create_collection("Empty", owner), [], Sift.extract
    monkeypatch.setattr(Sift, "extract", lambda *arguments: calls.append(1) or extract(*arguments))
    found = everywhere.by_photo([trained, archive, empty], photo(6), ANYTHING, top=3)
    assert [(each.collection.name, each.result.match) for each in found.results] == [
        ("Archive", "poster"),
        ("Shop", None),
    ]
    assert ([each.name for each in found.skipped], len(calls)) == (["Empty"], 1)


def test_words_narrow_a_search_everywhere(trained, archive):
    found = everywhere.by_photo([trained, archive], photo(), Criteria.of("mug"), top=3)
    assert [(each.collection.name, each.result.match) for each in found.results] == [("Shop", "mug")]


def test_a_match_needs_longer_odds_among_more_collections():
    assert everywhere.threshold_among(1, 0.7) == pytest.approx(0.7)
    assert everywhere.threshold_among(9, 0.5) == pytest.approx(0.9)
    assert (everywhere.threshold_among(5, 0), everywhere.threshold_among(5, 1)) == (0, 1)
