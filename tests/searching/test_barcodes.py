import io
import random
from dataclasses import replace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from PIL import Image

from recognition import batch_search, importing
from recognition.curation import images
from recognition.models import BatchSearch, Collection
from recognition.pictures.barcodes import Barcode
from recognition.searching import barcodes, everywhere, queries, recognizers
from recognition.searching.filters import ANYTHING
from recognition.searching.search import recognize, search
from recognition.teams import public
from recognition.vision import Answer, Ranked, Region, SearchOptions
from tests.pictures import another_view, barcode, encoded, side_by_side, textured
from tests.records import fill

MUG, BOOK, UNKNOWN = "0036000291452", "4006381333931", "5901234123457"
INDEXED = {1, 2, 3, 4}


def code(*owners, text=MUG):
    return Barcode(text, "EAN-13", frozenset([text]), [(0, 0), (9, 0), (9, 5), (0, 5)]), frozenset(owners)


NOTHING = Answer(reason="unconvincing", classes=[Ranked(2, 0.05)])
LEANING = Answer(reason="unconvincing", classes=[Ranked(2, 0.3), Ranked(3, 0.04), Ranked(1, 0.02)])
LIKELY = Answer(reason="unconvincing", classes=[Ranked(2, 0.6), Ranked(3, 0.08)])
TORN = Answer(reason="ambiguous", classes=[Ranked(2, 0.55), Ranked(3, 0.4)], candidates=[2, 3])
SURE = Answer(match_class=2, match_image=20, confidence=0.9, classes=[Ranked(2, 0.9)])
SHELF = replace(SURE, regions=[Region(pk, 0.9, (0, 0, 1, 1), []) for pk in (2, 3)])
UNLABELLED = Answer(match_image=20, confidence=0.9)


@pytest.mark.parametrize(
    ("answer", "seen", "expected"),
    [
        (NOTHING, [code(1)], 1),
        (NOTHING, [code(1), code(1)], 1),
        (NOTHING, [code(1), code(text="https://example.com")], 1),
        (Answer(reason="background"), [code(1)], 1),
        (SURE, [code(2)], 2),
        (TORN, [code(3)], 3),
        (LEANING, [code(3)], 3),
        (LEANING, [code(5)], 5),
        (LIKELY, [code(3)], [2, 3]),
        (SURE, [code(1)], [2, 1]),
        (LEANING, [code(1)], [2, 1]),
        (TORN, [code(1)], [2, 3, 1]),
        (NOTHING, [code(1, 4)], [1, 4]),
        (NOTHING, [code(1), code(4)], [1, 4]),
        (SURE, [code(1), code(4)], [2, 1, 4]),
        (SURE, [code(1), code()], [2, 1]),
        (SURE, [code(1, 2)], "unchanged"),
        (SURE, [code(1), code(2)], "unchanged"),
        (SURE, [code()], "unchanged"),
        (SHELF, [code(3)], "unchanged"),
        (NOTHING, [code(1), code()], "unchanged"),
        (UNLABELLED, [code(1)], "unchanged"),
    ],
)
def test_what_codes_make_of_an_answer(answer, seen, expected):
    settled, decisive = barcodes.settle(answer, seen, INDEXED)
    assert bool(decisive) == isinstance(expected, int)
    if expected == "unchanged":
        assert settled is answer
    elif decisive:
        assert (settled.match_class, settled.reason, settled.classes[0]) == (expected, None, (expected, 1))
    else:
        assert (settled.match_class, settled.reason, settled.candidates) == (None, "ambiguous", expected)


def test_a_match_is_never_swapped_and_a_new_one_is_the_only_class_with_a_code():
    chance = random.Random(0)
    for _ in range(500):
        answer = chance.choice([NOTHING, LEANING, LIKELY, TORN, SURE, SHELF, UNLABELLED])
        seen = [code(*chance.sample(range(1, 5), chance.randrange(3))) for _ in range(chance.randrange(4))]
        match = barcodes.settle(answer, seen, INDEXED)[0].match_class
        if match not in (None, answer.match_class):
            assert answer.reason and {owners for _, owners in seen} == {frozenset([match])}
        assert barcodes.settle(answer, seen[::-1], INDEXED)[0].match_class == match


def photo(*pictures):
    return io.BytesIO(encoded(side_by_side(*pictures)))


def give(collection, name, ean):
    fill(collection.classes.get_or_create(name=name)[0], {"EAN": ean})


@pytest.fixture
def shop(trained):
    give(trained, "mug", MUG.lstrip("0"))
    give(trained, "book", f"96385074, {BOOK}")
    return trained


def test_a_code_names_a_pack_that_the_picture_does_not_know(client, owner, shop):
    query = queries.create(shop, owner, photo(textured(9), barcode(BOOK)))
    result = query.result
    assert (result.match, result.decided_by, result.images[0].class_name) == ("book", "barcode", "book")
    assert result.match_image.id == result.images[0].id and result.regions[0].box[0] > 340
    assert result.as_json()["barcodes"] == [
        {"text": BOOK, "format": "EAN-13", "known": True, "decided": True}
    ]
    client.force_login(owner)
    assert "Read from its barcode" in client.get(reverse("result", args=[query.pk])).text


def test_the_label_next_door_gives_no_sure_answer_until_it_is_chosen(shop):
    picture = photo(another_view(textured(0)), barcode(BOOK))
    result = search(shop, picture, SearchOptions(top=1))
    assert (result.matched, result.candidates, result.decided_by) == (False, ["mug", "book"], "picture")
    part = search(shop, picture, area=(0.5, 0, 1, 1))
    assert part.match == "book" and part.regions[0].box[0] > part.size[0] / 2


def test_a_small_code_is_read_in_a_12_megapixel_photo_that_is_stored_on_its_side(shop):
    picture, exif, file = Image.new("RGB", (4000, 3000), "grey"), Image.Exif(), io.BytesIO()
    picture.paste(barcode(MUG, bar=2), (3000, 200))
    exif[0x0112] = 6
    picture.save(file, "JPEG", exif=exif)
    result = search(shop, file)
    x1, y1, x2, y2 = result.regions[0].box
    assert result.match == "mug" and 2650 < x1 < x2 < 2800 and 3000 < y1 < y2 < 3250


def test_two_spellings_of_one_number_are_a_shared_code(shop):
    give(shop, "lamp", f"0{MUG}")
    assert search(shop, photo(barcode(MUG))).candidates == ["mug", "lamp"]


def test_a_name_can_be_a_code_and_words_cost_nothing(monkeypatch, trained):
    with monkeypatch.context() as patch:
        patch.setattr(barcodes, "decode", None)
        assert "barcode" not in search(trained, photo(barcode("mug", "QRCode"))).stages
    trained.classes.filter(name="lamp").update(name="AB-1234")
    trained.mark_changed()
    assert search(trained, photo(barcode("AB-1234", "QRCode", bar=6))).match == "AB-1234"
    assert not search(trained, photo(barcode("AB-12345", "QRCode", bar=6))).matched


def test_an_images_own_code_counts_until_it_is_trashed(shop):
    image = shop.images.filter(image_class__name="lamp").first()
    fill(image, {"EAN": UNKNOWN})
    assert search(shop, photo(barcode(UNKNOWN))).match == "lamp"
    images.trash(shop, [image.pk])
    assert not search(shop, photo(barcode(UNKNOWN))).matched


def test_a_class_that_is_left_out_of_the_search_is_not_named(shop):
    current = recognizers.current(shop)
    view = current.recognizer.index_view
    books = view.class_ids[view.owners] == shop.classes.get(name="book").pk
    narrowed = replace(current, recognizer=current.recognizer.without(books))
    for beside in ([], [another_view(textured(0))]):
        answer = recognize(narrowed, photo(*beside, barcode(BOOK)), SearchOptions()).answer
        assert (answer.match_class, answer.candidates) == (None, [])
    assert recognize(narrowed, photo(barcode(MUG)), SearchOptions()).answer.match_class


def test_a_search_everywhere_reads_codes_too(shop):
    [found] = everywhere.by_photo([shop], photo(barcode(BOOK)), ANYTHING, 5).results
    assert (found.result.match, found.result.decided_by) == ("book", "barcode")


def test_a_batch_names_a_class_with_no_image(shop, owner, run_jobs):
    give(shop, "kettle", UNKNOWN)
    file = SimpleUploadedFile("a.jpg", photo(barcode(UNKNOWN)).read())
    batch = importing.upload_at_once(shop, owner, [file], importing.ImportOptions(), model=BatchSearch)
    run_jobs()
    batch.refresh_from_db()
    [row] = batch_search.rows(batch)
    assert (row.result, row.match, row.image, row.reason) == ("match", "kettle", "", "Read from its barcode.")


def test_a_visitor_cannot_tell_a_private_code_from_an_unknown_one(shop):
    Collection.objects.update(public_search=True)
    for beside in ([], [another_view(textured(0))]):
        result = public.search(shop, photo(*beside, barcode(BOOK)))
        assert (result.match, result.decided_by) == ("mug" if beside else None, "picture")
        assert BOOK not in str(result.as_json()) and result.reason != "ambiguous"
    shop.fields.update(public=True)
    shop.mark_changed()
    result = public.search(shop, photo(barcode(BOOK)))
    assert (result.match, result.decided_by) == ("book", "barcode")


def test_a_public_code_that_is_shared_in_private_decides_nothing(shop):
    shop.classes.filter(name="lamp").update(name=BOOK)
    shop.mark_changed()
    assert not public.search(shop, photo(barcode(BOOK))).matched
