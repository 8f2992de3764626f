"""Packets of one brand, which share their logo and differ in the rest."""

from dataclasses import replace

import pytest

from recognition.vision.cascade.evidence import Evidence
from recognition.vision.cascade.query import Query
from recognition.vision.corpus import Box
from recognition.vision.recognizer import Recognizer
from recognition.vision.settings import SearchOptions
from tests.pictures import another_view, textured
from tests.vision.models import classes_of, corpus_of, picture_of, trained

SIZE = 200, 260
LOGO = textured(100, (200, 90))
KNOWN, UNKNOWN = range(6), (20, 21, 22)
TAUGHT = 500


def packet(flavour):
    image = textured(flavour, SIZE)
    image.paste(LOGO)
    return image


def in_the_shop(flavour, neighbour=None, angle=0, shop=50):
    shelf = textured(shop, (520, 340))
    shelf.paste(packet(flavour), (160 if neighbour is None else 40, 40))
    if neighbour is not None:
        shelf.paste(textured(neighbour, SIZE), (290, 40))
    return another_view(shelf, angle)


CORPUS = corpus_of({n: (n, packet(n)) for n in KNOWN})


@pytest.fixture(scope="module")
def recognizer(tmp_path_factory):
    return trained(CORPUS, tmp_path_factory.mktemp("model"))


def with_photo(recognizer, image, class_id, boxes=()):
    photo = corpus_of({TAUGHT: (class_id, image)})
    added = recognizer.model.index(replace(photo, examples=[replace(photo.examples[0], boxes=boxes)]))
    return Recognizer.of(recognizer.model, classes_of(CORPUS) | {TAUGHT: class_id}, [added])


def match(recognizer, image):
    return recognizer.search(picture_of(image)).match_class


def test_a_shared_logo_fits_but_the_object_does_not_agree(recognizer):
    query = Query.of(recognizer.index_view, picture_of(another_view(packet(0))))
    evidence = Evidence(query, recognizer.index_view, "signatures")
    evidence.add(recognizer.stages[0])
    own, *siblings = (query.overlay(each.row, each.fit) for each in evidence.matches if each.fit.convincing)
    assert own.coverage > 0.7 and own.agreement > 0.7
    assert len(siblings) == len(KNOWN) - 1
    assert all(each.coverage < 0.4 and each.agreement < 0.6 for each in siblings)


def test_each_packet_is_told_from_its_siblings(recognizer):
    assert [match(recognizer, another_view(packet(n))) for n in KNOWN] == list(KNOWN)


def test_an_unknown_sibling_is_no_match(recognizer):
    assert {match(recognizer, another_view(packet(n))) for n in UNKNOWN} == {None}


@pytest.mark.xfail(reason="votes and a partial fit reach the threshold when no sibling competes")
def test_the_only_packet_of_a_brand_does_not_answer_for_all_of_it(tmp_path):
    alone = trained(corpus_of({n: (n, textured(n, SIZE) if n else packet(n)) for n in KNOWN}), tmp_path)
    assert [match(alone, another_view(packet(n))) for n in (0, *UNKNOWN)] == [0, None, None, None]


def test_one_taught_photo_does_not_claim_its_siblings(recognizer):
    taught = with_photo(recognizer, in_the_shop(0), 0)
    found = [match(taught, in_the_shop(n, angle=8, shop=60 + n)) for n in (0, 1, 2, *UNKNOWN)]
    assert found[:3] == [0, 1, 2]
    assert 0 not in found[3:]


@pytest.mark.xfail(reason="without a box, the shelf counts as part of the object")
def test_one_taught_photo_does_not_claim_its_siblings_on_the_same_shelf(recognizer):
    taught = with_photo(recognizer, in_the_shop(0), 0)
    assert [match(taught, in_the_shop(n, angle=8)) for n in (0, 1, 2, *UNKNOWN)] == [
        0,
        1,
        2,
        None,
        None,
        None,
    ]


def test_a_photo_taught_with_a_box_does_not_name_the_thing_beside_it(recognizer):
    photo, neighbour = in_the_shop(30, neighbour=31), another_view(textured(31, SIZE))
    taught = with_photo(recognizer, photo, 30, (Box(30, 40 / 520, 40 / 340, 240 / 520, 300 / 340),))
    assert [match(taught, image) for image in (another_view(packet(30)), neighbour)] == [30, None]
    assert match(with_photo(recognizer, photo, 30), neighbour) == 30


def test_packets_that_cannot_be_told_apart_are_offered_together(recognizer):
    twins, query = with_photo(recognizer, packet(2), 77), picture_of(another_view(packet(2)))
    answer = twins.search(query)
    assert (answer.match_class, answer.reason, set(answer.candidates)) == (None, "ambiguous", {2, 77})
    assert answer.candidates == [each.id for each in answer.classes[:2]]
    assert twins.search(query, SearchOptions(threshold=0.3)).candidates == []


def test_neither_a_match_nor_an_unknown_thing_has_candidates(recognizer):
    assert [recognizer.search(picture_of(image)).candidates for image in (packet(2), textured(99))] == [
        [],
        [],
    ]
