import pytest
from django.core.files.storage import default_storage, storages
from django.db import transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from recognition import access
from recognition.curation import boxes, changes, classes, images, moving, record, reindexing, trash
from recognition.curation.boxes import LabelledBox
from recognition.errors import UserError
from recognition.jobs import control, kinds
from recognition.models import Image
from recognition.storage import deletion, originals, previews
from tests.pictures import textured

MIDDLE = (0.25, 0.25, 0.75, 0.75)


def labels(collection):
    return dict(collection.images.live().values_list("name", "image_class__name"))


def test_relabelling_makes_the_class_and_takes_the_images_own_boxes_along(filled, ids):
    image = filled.images.get(name="mug-0.jpg")
    boxes.replace(image, [LabelledBox("mug", MIDDLE), LabelledBox("lamp", MIDDLE)])
    change = images.relabel(filled, ids("mug-0"), " Cafe\u0301 cup ")
    assert change.summary == "Labelled 1 image “Café cup”."
    assert (labels(filled)["mug-0.jpg"], labels(filled)["mug-1.jpg"]) == ("Café cup", "mug")
    assert [box.label for box in boxes.of(image)] == ["Café cup", "lamp"]


def test_another_collections_images_are_out_of_reach(filled, owner, ids):
    other = access.create_collection("Other", owner)
    with pytest.raises(UserError, match="no longer there"):
        images.relabel(other, ids(), "stolen")
    assert not other.classes.exists()


def act(collection, kind, chosen, name):
    ids = [pk for place, pk in enumerate(collection.images.values_list("pk", flat=True)) if place in chosen]
    first = collection.classes.first() or collection.classes.model(collection=collection, pk=0)
    actions = {
        "relabel": lambda: images.relabel(collection, ids, name),
        "unlabel": lambda: images.relabel(collection, ids, None),
        "trash": lambda: images.trash(collection, ids),
        "restore": lambda: images.restore(collection, ids),
        "test": lambda: images.set_role(collection, ids, "test"),
        "rename": lambda: classes.update(first, name=name, notes=name, background=True),
        "merge": lambda: classes.merge(first, classes.named(collection, name)),
        "delete": lambda: classes.delete(first),
        "boxes": lambda: boxes.replace(Image.objects.get(pk=ids[0]), [LabelledBox(name, MIDDLE)]),
    }
    return actions[kind]()


KINDS = ["relabel", "unlabel", "trash", "restore", "test", "rename", "merge", "delete", "boxes"]
STEPS = st.tuples(
    st.sampled_from(KINDS), st.sets(st.integers(0, 5), min_size=1), st.sampled_from(["mug", "lamp", "=1+1"])
)


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(STEPS, min_size=1, max_size=7))
def test_undoing_changes_in_reverse_gives_each_earlier_state(filled, state, monkeypatch, steps):
    monkeypatch.setattr(record, "IDS_PER_QUERY", 2)
    with transaction.atomic():
        done = []
        for step in steps:
            before = state()
            try:
                done.append((act(filled, *step), before))
            except UserError:
                assert state() == before
        for change, before in reversed(done):
            assert changes.undo(change) == 0
            assert state() == before
        transaction.set_rollback(True)


def test_undo_leaves_what_was_changed_again(filled, ids):
    first = images.relabel(filled, ids("mug"), "cup")
    images.relabel(filled, ids("mug-1"), "lamp")
    assert changes.undo(first) == 1
    assert (labels(filled)["mug-0.jpg"], labels(filled)["mug-1.jpg"]) == ("mug", "lamp")
    with pytest.raises(UserError, match="already been undone"):
        changes.undo(first)


def test_undo_is_refused_whole_when_the_old_class_or_name_is_gone(filled, ids, state):
    relabelled = images.relabel(filled, ids("mug-0"), "book")
    merged = classes.merge(classes.named(filled, "mug"), classes.named(filled, "lamp"))
    images.relabel(filled, ids("lamp-0"), "mug")
    before = state()
    with pytest.raises(UserError, match="changed again"):
        changes.undo(relabelled)
    with pytest.raises(UserError, match="now has the old name"):
        changes.undo(merged)
    assert state() == before
    assert not filled.changes.exclude(undone_at=None).exists()


def test_a_merge_keeps_both_notes_and_does_not_pass_on_the_background_mark(filled):
    mug, lamp = classes.named(filled, "mug"), classes.named(filled, "lamp")
    classes.update(mug, notes="Blue", link="example.com/mug", background=True)
    classes.update(lamp, notes="Tall")
    classes.merge(mug, lamp)
    lamp.refresh_from_db()
    filled.refresh_from_db()
    assert (lamp.notes, lamp.link, lamp.images.count()) == ("Tall\n\nBlue", "https://example.com/mug", 4)
    assert filled.background_class is None


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        ({"name": "lamp"}, "merge them"),
        ({"name": "  "}, "needs a name"),
        ({"name": "x" * 256}, "at most 255"),
        ({"notes": "kept?", "link": "javascript:alert(1)"}, "web address"),
    ],
)
def test_a_bad_class_edit_changes_nothing(filled, state, values, reason):
    before = state()
    with pytest.raises(UserError, match=reason):
        classes.update(classes.named(filled, "mug"), **values)
    assert state() == before


@pytest.mark.parametrize("corners", [(0.5, 0, 0.5, 1), (0, 0, 1.1, 1), (0, 0, float("nan"), 1)])
def test_a_box_must_lie_in_the_picture(filled, corners):
    with pytest.raises(UserError, match="Box 1 must be a rectangle"):
        boxes.replace(filled.images.first(), [LabelledBox("mug", corners)])


def test_boxes_saved_meanwhile_are_not_overwritten(filled):
    image = filled.images.first()
    boxes.replace(image, [LabelledBox("mug", MIDDLE)], seen=[])
    with pytest.raises(UserError, match="changed since"):
        boxes.replace(image, [LabelledBox("lamp", MIDDLE)], seen=[])
    assert boxes.of(image) == [LabelledBox("mug", MIDDLE)]


def test_a_move_takes_classes_and_boxes_and_can_be_undone(filled, owner, ids):
    other = access.create_collection("Other", owner)
    moving.move(filled, ids("book-0"), other)
    images.restore(filled, ids("book-0"))
    boxes.replace(filled.images.get(name="mug-0.jpg"), [LabelledBox("handle", MIDDLE)])
    classes.update(classes.named(filled, "mug"), notes="Blue")
    change = moving.move(filled, ids("mug-0") + ids("book-0"), other)
    assert change.summary == "Moved 2 images to “Other”. It already had 1 of them."
    assert labels(other) == {"book-0.jpg": "book", "mug-0.jpg": "mug"}
    [box] = other.images.get(name="mug-0.jpg").boxes.all()
    assert (box.image_class.name, box.image_class.collection) == ("handle", other)
    assert other.classes.get(name="mug").notes == "Blue"
    assert len(labels(filled)) == 4
    changes.undo(change)
    assert (len(labels(filled)), labels(other)) == (6, {"book-0.jpg": "book"})
    assert not other.classes.filter(name="handle").exists()


def test_each_change_shows_in_the_very_next_search(trained, ask, ids):
    assert ask(0).result.match == "mug"
    relabelled = images.relabel(trained, ids("mug"), "cup")
    assert ask(0).result.match == "cup"
    trashed = images.trash(trained, ids("mug"))
    assert ask(0).result.match is None
    changes.undo(trashed)
    changes.undo(relabelled)
    assert ask(0).result.match == "mug"
    classes.update(classes.named(trained, "mug"), background=True)
    assert ask(0).result.reason == "background"


@pytest.mark.parametrize("at_once", [10, 0])
def test_an_image_out_of_the_test_set_is_found_with_no_retrain(
    trained, add_image, ask, run_jobs, monkeypatch, at_once
):
    monkeypatch.setattr(reindexing, "INDEXED_AT_ONCE", at_once)
    image = add_image(textured(7), "vase", role="test")
    images.set_role(trained, [image.pk], "train")
    assert trained.jobs.filter(kind="index").exists() == (not at_once)
    if not at_once:
        run_jobs()
    result = ask(7).result
    assert (result.match, result.version) == ("vase", 1)


def test_emptying_the_trash_frees_only_files_that_nothing_refers_to(filled, owner, ids):
    lone, shared = filled.images.filter(name__startswith="mug").order_by("name")
    previews.open_preview(lone).close()
    images.trash(filled, [lone.pk])
    moving.move(filled, [shared.pk], access.create_collection("Other", owner))
    assert trash.empty(filled) == 2
    importing = control.enqueue(kinds.IMPORT, filled, kinds.ImportArguments(import_id=0))
    deletion.delete_released()
    assert default_storage.exists(originals.original_name(lone.content_hash))
    control.cancel(importing)
    deletion.delete_released()
    kept = [default_storage.exists(originals.original_name(each.content_hash)) for each in (lone, shared)]
    assert kept == [False, True]
    assert not storages["derived"].listdir(f"previews/400/{lone.content_hash[:2]}")[1]
    assert len(ids()) == 4
