"""Words, filters, facets and sorting. A stand-in for SigLIP 2 says what the pictures show."""

import numpy as np
import pytest
from django.db import connection

from recognition import access, fulltext
from recognition.curation import images
from recognition.models import FieldValue, Image, RecordField
from recognition.searching import words
from recognition.searching.filters import BadCriteria, Criteria
from recognition.searching.listing import Listing
from tests.searching.shop import add, stock


@pytest.fixture
def shop(collection):
    return stock(collection)


def listing(collection, text="", *filters, **options):
    return Listing(collection, Criteria.of(text, filters), **options)


def names(*arguments, **options):
    return [item.name.removesuffix(".jpg") for item in listing(*arguments, **options)[:100]]


def counts(found, name):
    return {each.value: each.count for facet in found.facets() if facet.name == name for each in facet.values}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("tropicana", ["juice-front", "juice-back", "apple"]),
        ("TROPI", ["juice-front", "juice-back", "apple"]),
        ("tropicana back", ["juice-back"]),
        ("7310008", ["milk"]),
        ("mjolk", ["milk"]),
        ("creme FRAÎCHE", ["cream"]),
        ("juice-back.jpg", ["juice-back"]),
        ("牛乳", ["milk"]),
        ("tropicana arla", []),
        ("ar", []),
        ('" OR * NEAR( -', []),
        ("%", []),
    ],
)
def test_words_find_names_and_fields(shop, text, expected):
    assert names(shop, text) == expected


def test_a_whole_value_comes_before_a_word_and_that_before_part_of_one(collection):
    for name, title in (("part", "Pineapple"), ("word", "Apple juice"), ("whole", "apple")):
        add(collection, f"{name}.jpg", own={"Name": title})
    assert names(collection, "Apple") == ["whole", "word", "part"]


def test_a_word_is_taken_as_a_beginning_only_if_nothing_has_it_whole(collection, owner):
    add(collection, "carrot.jpg")
    add(access.create_collection("Other", owner), "car.jpg")
    assert names(collection, "car") == ["carrot"]
    add(collection, "red car.jpg")
    assert names(collection, "car") == ["red car"]


def test_an_images_own_value_hides_its_classs(shop):
    add(shop, "odd.jpg", "1001", own={"Brand": "Valio"})
    assert "odd" not in names(shop, "tropicana") + names(shop, "", "Brand=Tropicana")
    assert names(shop, "valio") == names(shop, "", "Brand=Valio") == ["odd"]


def test_edits_show_in_the_next_search(shop):
    assert names(shop, "arla") == ["milk", "cream"]
    images.trash(shop, [shop.images.get(name="milk.jpg").pk])
    assert names(shop, "arla") == ["cream"]
    FieldValue.objects.filter(text="Arla").update(text="Valio")
    shop.mark_changed()
    assert (names(shop, "arla"), names(shop, "valio")) == ([], ["cream"])


def test_the_index_is_mended_after_a_migration_has_copied_a_table(shop):
    with connection.cursor() as cursor:
        cursor.execute("DROP TRIGGER fulltext_image_insert")
    missed = add(shop, "missed.jpg")
    fulltext.install()
    later = add(shop, "missed too.jpg")
    assert fulltext.ids_having(Image, "missed").tolist() == [missed.pk, later.pk]


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        (["Brand=arla"], ["milk", "cream"]),
        (["Brand=Arla", "Brand=Tropicana", "Price>=20"], ["juice-front", "juice-back", "cream"]),
        (["Price>=12.5", "Price <= 19"], ["apple", "milk"]),
        (["Price=19"], ["apple"]),
        (["Added<=2024"], ["juice-front", "juice-back", "apple"]),
        (["Added>=2024-12-31", "Added<=2025-01-01"], ["apple", "milk"]),
        (["class=1002"], ["apple"]),
        (["Brand=Nobody"], []),
    ],
)
def test_filters(shop, filters, expected):
    assert names(shop, "", *filters) == expected


@pytest.mark.parametrize(
    "text", ["Colour=red", "Brand", "Brand>=A", "Price<=cheap", "Price<=nan", "Added>=0"]
)
def test_a_filter_that_means_nothing_is_refused(shop, text):
    with pytest.raises(BadCriteria):
        listing(shop, "", text)


def test_a_fields_name_may_hold_a_sign(collection):
    add(collection, "a.jpg", own={"x": "y=1"})
    add(collection, "b.jpg", own={"x=y": "1"})
    assert names(collection, "", "x=y=1") == ["b"]


def test_sorting_puts_missing_values_last_either_way(shop):
    assert names(shop, sort="Price", group="class") == ["milk", "apple", "juice-front", "cream", "shelf"]
    assert names(shop, sort="-Price", group="class") == ["cream", "juice-front", "apple", "milk", "shelf"]
    assert names(shop, sort="title", group="class") == ["apple", "cream", "juice-front", "shelf", "milk"]
    with pytest.raises(BadCriteria, match="Price"):
        listing(shop, sort="Weight")


def test_numbers_in_titles_sort_by_size(collection):
    for number in (10, 2, 1):
        add(collection, f"page {number}.jpg")
    assert names(collection, sort="title") == ["page 1", "page 2", "page 10"]


def test_a_facet_counts_under_the_other_filters_but_not_its_own(shop):
    found = listing(shop, "", "Brand=Arla", "Price<=25")
    assert counts(found, "Brand") == {"Arla": 1, "Tropicana": 3}
    assert counts(listing(shop, "", "Price<=25", group="auto"), "Brand") == {"Arla": 1, "Tropicana": 2}
    price = next(each for each in found.ranges() if each.name == "Price")
    assert (price.lowest, price.highest, price.at_least, price.at_most) == ("12.5", "100", None, "25")


def test_a_chosen_value_stays_when_it_finds_nothing(shop):
    assert counts(listing(shop, "tropicana", "Brand=Arla"), "Brand") == {"Arla": 0, "Tropicana": 3}


@pytest.mark.parametrize("group", ["image", "class"])
def test_each_count_is_what_choosing_its_value_finds(collection, group):
    random = np.random.default_rng(0)
    for number in range(90):
        own = {name: f"{name}{random.integers(3)}" for name in "AB" if random.random() < 0.5}
        add(
            collection,
            f"{number}.jpg",
            f"c{number % 7}" if number % 5 else None,
            {"A": f"A{number % 7 % 2}"},
            own,
        )
    offered = counts(listing(collection, "", "B=B1", group=group), "A")
    assert len(offered) == 3
    for value, count in offered.items():
        assert len(listing(collection, "", "B=B1", f"A={value}", group=group)) == count


def test_a_class_is_shown_by_its_cover_unless_another_image_is_the_hit(shop):
    shop.classes.filter(name="1001").update(cover=shop.images.get(name="juice-back.jpg"))
    [item] = listing(shop, "orange", group="class")[:5]
    assert (item.name, item.title, item.image_count) == ("juice-back.jpg", "Orange juice", 2)
    assert names(shop, "front", group="class") == ["juice-front"]


def test_an_empty_collection_lists_nothing(collection):
    RecordField.objects.create(collection=collection, name="Price", type="money")
    found = listing(collection, "anything", "class=x", sort="title", group="class")
    assert (len(found), found[:10], found.ranges(), counts(found, "class")) == (0, [], [], {"x": 0})


@pytest.fixture
def shows(monkeypatch):
    """Maps a text to its images' scores."""
    known = {}

    def scores(_, table, text):
        return np.array(
            [known.get(text, {}).get(table.names.texts[code][:-4], 0) for code in table.names.codes]
        )

    monkeypatch.setattr(words, "_picture_scores", scores)
    return known


def test_pictures_come_after_names_however_they_are_sorted(shop, shows):
    shows["orange"] = {"shelf": 0.06, "apple": 0.09, "milk": 0.01, "juice-back": 0.02}
    assert names(shop, "orange") == ["juice-back", "juice-front", "apple", "shelf"]
    assert names(shop, "orange", sort="Price", group="class") == ["juice-front", "apple", "shelf"]
    assert [item.found_by for item in listing(shop, "orange")[1:3]] == ["text", "picture"]


def test_pictures_that_barely_fit_are_not_listed(shop, shows):
    shows["giraffe"] = {"shelf": 0.025}
    assert names(shop, "giraffe") == []


def test_some_words_may_be_in_a_field_and_the_rest_in_the_picture(shop, shows):
    shows |= {"cow": {"cream": 0.07, "shelf": 0.08}, "arla cow": {"shelf": 0.05}}
    assert names(shop, "arla cow") == ["cream", "shelf"]
