import random

import pytest
from django.core.exceptions import PermissionDenied
from django.utils import timezone

from recognition import access, records
from recognition.curation import changes, classes, fields, images, moving, trash
from recognition.errors import UserError
from recognition.models import FieldValue, Image, RecordField, Role
from tests.records import extra_of, fill


@pytest.fixture
def mug(filled):
    fill(mug := filled.classes.get(name="mug"), {"Name": "Big mug", "Price": "$4.50"})
    return mug


@pytest.fixture
def price(mug):
    return fields.named(mug.collection, "Price")


def state(collection):
    return (
        list(FieldValue.objects.order_by("pk").values()),
        list(RecordField.objects.values()),
        list(collection.classes.values()),
    )


def test_an_images_own_value_overrides_until_it_is_cleared(mug, price):
    first, second = mug.images.all()
    fields.set_values(first, {price: "$1,200"})
    assert [extra_of(each)["Price"] for each in (first, second)] == ["$1,200", "$4.50"]
    assert list(Image.objects.filter(records.images_with(price, number__lt=5))) == [second]
    amounts = mug.images.annotate(amount=records.value_of_image(price, "number")).order_by("pk")
    assert [each.amount for each in amounts] == [1200, 4.5]
    fields.set_values(first, {price: " "})
    assert extra_of(first)["Price"] == "$4.50"


def test_a_bad_value_changes_nothing(mug, price):
    before = state(mug.collection)
    with pytest.raises(UserError, match="Price takes an amount"):
        fields.set_values(mug, {fields.named(mug.collection, "name"): "Cup", price: "cheap"})
    assert state(mug.collection) == before


def test_any_run_of_edits_undoes_to_the_start(filled, mug):
    rng, states, made = random.Random(1), [], []

    def any_of(rows):
        return rng.choice(list(rows.all()) or [None])

    for step in range(120):
        field, one, other = any_of(filled.fields), any_of(filled.classes), any_of(filled.classes)
        text = rng.choice(["", "5", "1,299", "2026", "03/04/2026"])
        edit, *arguments = rng.choices(
            [
                (fields.set_values, rng.choice([one, any_of(filled.images)]), field and {field: text}),
                (lambda each: fields.update(each, type=rng.choice(RecordField.Type.values)), field),
                (lambda each: fields.update(each, is_title=True, decimal_comma=rng.random() < 0.5), field),
                (fields.add, filled, f"Field {step}"),
                (fields.set_cover, one, one and getattr(any_of(one.images), "pk", None)),
                (fields.delete, field),
                (classes.merge, one, other),
                (classes.delete, one),
            ],
            [40, 10, 6, 3, 5, 2, 2, 0.5],
        )[0]
        before = state(filled)
        try:
            made += [edit(*arguments)] if None not in arguments else []
        except UserError:
            assert state(filled) == before
        states += [before] * (len(made) - len(states))
    assert len(made) > 40
    for change, before in zip(reversed(made), reversed(states), strict=True):
        assert changes.undo(change) == 0
        assert state(filled) == before


@pytest.mark.parametrize("first", ["$5", ""])
@pytest.mark.parametrize("name", ["mug", "book"])
def test_undoing_overrules_no_later_edit(filled, price, name, first):
    owner = filled.classes.get(name=name)
    change = fields.set_values(owner, {price: first if name == "mug" else "$5"})
    fields.set_values(owner, {price: "$6"})
    with pytest.raises(UserError, match="changed again"):
        changes.undo(change)
    assert extra_of(owner)["Price"] == "$6"


def test_a_value_that_comes_back_is_read_as_its_field_is_now(mug, price):
    cleared = fields.set_values(mug, {price: ""})
    fields.update(price, type="text")
    changes.undo(cleared)
    assert list(price.values.values_list("text", "number")) == [("$4.50", None)]


def test_a_field_that_has_gained_values_is_not_undone_away(mug):
    added = fields.add(mug.collection, "Shelf")
    fields.set_values(mug, {fields.named(mug.collection, "Shelf"): "4"})
    with pytest.raises(UserError, match="changed again"):
        changes.undo(added)


def test_a_deleted_class_comes_back_without_what_has_gone_since(filled, mug, price):
    image = mug.images.last()
    fields.set_cover(mug, image.pk)
    deleted = classes.delete(mug)
    fields.delete(price)
    image.delete()
    changes.undo(deleted)
    back = filled.classes.get(name="mug")
    assert (extra_of(back), records.covers([back.pk])) == (
        {"Name": "Big mug"},
        {back.pk: back.images.get().pk},
    )


def test_a_merge_keeps_the_targets_values_and_cover(filled, mug):
    fill(lamp := filled.classes.get(name="lamp"), {"Price": "$30"})
    cover = records.covers([lamp.pk])
    classes.merge(mug, lamp)
    assert (extra_of(lamp), records.covers([lamp.pk])) == ({"Name": "Big mug", "Price": "$30"}, cover)


def test_a_searched_photo_is_a_cover_only_if_chosen(filled, mug):
    studio, snapshot = mug.images.all()
    mug.images.filter(pk=snapshot.pk).update(path="")
    assert records.covers([mug.pk]) == {mug.pk: studio.pk}
    mug.images.filter(pk=studio.pk).update(trashed_at=timezone.now())
    assert records.covers([mug.pk]) == {}
    fields.set_cover(mug, snapshot.pk)
    assert records.covers([mug.pk]) == {mug.pk: snapshot.pk}
    images.relabel(filled, [snapshot.pk], "book")
    assert records.covers([mug.pk]) == {}
    with pytest.raises(UserError, match="must be an image of"):
        fields.set_cover(mug, snapshot.pk)


def test_moved_images_take_their_values_along_as_private_ones(filled, mug, price, owner):
    fields.update(price, owner, public=True)
    fields.set_values(mug.images.last(), {price: "$1"})
    other = access.create_collection("Other", owner)
    change = moving.move(filled, mug.images.values_list("pk", flat=True), other)
    assert [extra_of(each)["Price"] for each in other.images.order_by("pk")] == ["$4.50", "$1"]
    assert list(other.fields.values_list("is_title", "public")) == [(True, False), (False, False)]
    changes.undo(change)
    assert not other.classes.exists()


def test_only_an_owner_decides_what_is_public(filled, price, owner, teammate):
    filled.memberships.filter(user=teammate).update(role=Role.EDITOR)
    with pytest.raises(PermissionDenied):
        fields.update(price, teammate, public=True)
    fields.update(price, owner, public=True)
    with pytest.raises(PermissionDenied):
        fields.delete(price, teammate)
    for change in (
        fields.update(price, owner, public=False),
        fields.update(price, public=True) and fields.delete(price),
    ):
        with pytest.raises(PermissionDenied):
            changes.check_may_undo(teammate, change)


def test_records_go_with_their_collection(filled, mug):
    fields.set_cover(mug, mug.images.last().pk)
    trash.delete_collection(filled, "Shop")
    assert not FieldValue.objects.exists() and not RecordField.objects.exists()
