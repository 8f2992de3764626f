"""Undo in any order, among moves, emptied trashes and other edits."""

from contextlib import suppress

import pytest
from django.db import connection, transaction
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from recognition import access
from recognition.curation import boxes, changes, classes, images, moving, trash
from recognition.curation.boxes import LabelledBox
from recognition.errors import UserError
from recognition.models import Box, Image
from recognition.models.curation import Change

LEFT, RIGHT = (0.0, 0.0, 0.5, 1.0), (0.5, 0.0, 1.0, 1.0)
KINDS = ["move", "empty", "boxes", "no boxes", "relabel", "rename", "merge", "delete", "trash", "restore"]
STEPS = st.tuples(
    st.sampled_from([*KINDS, "move", "boxes", *["undo"] * 6]),
    st.integers(0, 1),
    st.integers(0, 3),
    st.sampled_from(["mug", "Mug", "cup"]),
)


@pytest.fixture
def pair(collection, owner):
    """The first collection has two mugs, each with one box."""
    mug = collection.classes.create(name="mug")
    for name in "ab":
        image = collection.images.create(name=name, content_hash=name, image_class=mug, width=9, height=9)
        boxes.row(image, mug, LEFT).save()
    return collection, access.create_collection("Other", owner)


def edit(here, there, kind, number, name):
    def one_of(rows):
        if not (rows := list(rows.order_by("pk"))):
            raise UserError
        return rows[number % len(rows)]

    live = here.images.live()
    actions = {
        "move": lambda: moving.move(here, [one_of(live).pk], there),
        "empty": lambda: trash.empty(here),
        "boxes": lambda: boxes.replace(one_of(live), [LabelledBox(name, RIGHT)]),
        "no boxes": lambda: boxes.replace(one_of(live), []),
        "relabel": lambda: images.relabel(here, [one_of(live).pk], name),
        "rename": lambda: classes.update(one_of(here.classes), name=name),
        "merge": lambda: classes.merge(one_of(here.classes), classes.named(here, name)),
        "delete": lambda: classes.delete(one_of(here.classes)),
        "trash": lambda: images.trash(here, [one_of(live).pk]),
        "restore": lambda: images.restore(here, [one_of(here.images.exclude(trashed_at=None)).pk]),
    }
    actions[kind]()


def holdings():
    """The files that can be seen, those that have a class, and those that have a box."""
    live = Image.objects.live()
    kinds = live, live.exclude(image_class=None), live.exclude(boxes=None)
    return [set(rows.values_list("content_hash", flat=True)) for rows in kinds]


def undo_and_check(change, state):
    before, held = state(), holdings()
    try:
        changes.undo(change)
    except UserError:
        assert state() == before
    if change.destination:
        assert all(now >= then for now, then in zip(holdings(), held, strict=True))


@settings(max_examples=120, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(STEPS, min_size=3, max_size=12))
@example([("move", 0, 0, ""), ("empty", 0, 0, ""), ("undo", 0, 0, "")])
@example([("move", 0, 0, ""), ("delete", 0, 0, ""), ("undo", 0, 0, "")])
@example([("no boxes", 0, 0, ""), ("boxes", 0, 0, "cup"), ("undo", 0, 0, "")])
@example([("delete", 0, 0, ""), ("restore", 0, 0, ""), ("boxes", 0, 0, "cup"), ("undo", 0, 0, "")])
def test_undoing_in_any_order_loses_no_moved_image_and_stacks_no_boxes(pair, state, steps):
    with transaction.atomic():
        for kind, side, number, name in steps:
            if kind != "undo":
                with suppress(UserError):
                    edit(pair[side], pair[1 - side], kind, number, name)
            elif done := list(Change.objects.filter(undone_at=None).order_by("pk")):
                undo_and_check(done[number % len(done)], state)
            owners = list(Box.objects.values_list("image", flat=True))
            assert len(owners) == len(set(owners))
        connection.check_constraints()
        transaction.set_rollback(True)


def test_a_move_whose_originals_are_gone_says_what_to_do(pair):
    change = moving.move(pair[0], pair[0].images.values_list("pk", flat=True), pair[1])
    trash.empty(pair[0])
    with pytest.raises(UserError, match="Move them back"):
        changes.undo(change)


def test_box_saves_of_the_first_release_are_undone_in_order_only(pair):
    image = pair[0].images.first()
    cleared, drawn = boxes.replace(image, []), boxes.replace(image, [LabelledBox("mug", RIGHT)])
    for change in (cleared, drawn):
        del change.record["boxes_left"]
    with pytest.raises(UserError, match="changed again"):
        changes.undo(cleared)
    assert changes.undo(drawn) == changes.undo(cleared) == 0
    assert boxes.of(image) == [LabelledBox("mug", LEFT)]
