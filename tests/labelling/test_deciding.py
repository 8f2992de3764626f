import numpy as np
import pytest

from recognition import access, importing
from recognition.curation import changes, classes, images
from recognition.errors import UserError
from recognition.importing import export, folders
from recognition.jobs import kinds
from recognition.jobs.inline import run_here
from recognition.labelling import deciding, suggestions, typed_names
from recognition.reports import queries
from recognition.reports.splits import Evaluator
from recognition.storage import loaded
from recognition.storage.corpus import corpus_of
from recognition.training import quality_gate


def suggested(collection, ids):
    found = {each.image_id: each for each in suggestions.current(collection).surest_first}
    return [found[pk].choices[0].name if found[pk].choices else None for pk in ids]


def test_naming_a_cluster_changes_the_next_round_with_no_training(trained, loose):
    round_ = suggestions.current(trained)
    assert suggested(trained, loose["mug"] + loose["book"]) == ["mug"] * 3 + ["book"] * 3
    assert round_.most_useful(1)[0].image_id in loose["vase"]
    assert sorted(each.image_id for batch in round_.clusters for each in batch.images) == loose["vase"]
    deciding.decide(trained, {loose["vase"][0]: "vase"})
    assert suggested(trained, loose["vase"][1:]) == ["vase", "vase"]
    assert trained.versions.count() == 1


def test_a_decision_is_undone_whole(trained, loose, labels):
    mug, (first, second, third) = trained.classes.get(name="mug"), loose["mug"]
    change = deciding.decide(trained, {first: mug.pk, second: "cup"}, [(third, mug.pk)])
    assert labels(loose["mug"]) == ["mug", "cup", ""]
    assert suggested(trained, [third]) != ["mug"]
    assert changes.undo(change) == 0
    assert suggested(trained, loose["mug"]) == ["mug"] * 3
    assert not trained.classes.filter(name="cup")


def test_a_stale_decision_overrules_nobody_and_follows_merges(trained, loose, labels):
    mug, lamp = (trained.classes.get(name=name) for name in ("mug", "lamp"))
    first, second, third = loose["mug"]
    images.relabel(trained, [first], "book")
    classes.merge(mug, lamp)
    change = deciding.decide(trained, {first: mug.pk, second: mug.pk})
    assert labels([first, second]) == ["book", "lamp"]
    assert "Left 1 image alone" in change.summary
    with pytest.raises(UserError, match="meanwhile"):
        deciding.decide(trained, {first: lamp.pk})
    classes.delete(lamp)
    with pytest.raises(UserError, match="no longer there"):
        deciding.decide(trained, {third: lamp.pk})


def test_another_collections_images_and_classes_are_out_of_reach(trained, loose, owner):
    other = access.create_collection("Other", owner)
    with pytest.raises(UserError):
        deciding.decide(other, {loose["mug"][0]: "mug"})
    with pytest.raises(UserError):
        deciding.decide(trained, {loose["mug"][0]: other.classes.create(name="x").pk})


def test_the_models_labels_stay_marked_until_a_person_decides(trained, loose, labels):
    mug, ids = trained.classes.get(name="mug"), loose["mug"] + loose["book"]
    with pytest.raises(UserError, match="sure enough"):
        deciding.let_model_label(trained)
    deciding.let_model_label(trained, 0.8)
    assert labels(ids + loose["vase"]) == ["mug?"] * 3 + ["book?"] * 3 + [""] * 3
    deciding.decide(trained, {ids[0]: mug.pk, ids[1]: "lamp"}, [(ids[2], mug.pk)])
    images.relabel(trained, [ids[3]], "book")
    assert labels(ids) == ["mug", "lamp", "", "book", "book?", "book?"]
    withdrawal = deciding.withdraw(trained)
    assert labels(ids) == ["mug", "lamp", "", "book", "", ""]
    images.relabel(trained, [ids[4]], "book")
    changes.undo(withdrawal)
    assert labels(ids[4:]) == ["book", "book?"]


def test_undoing_never_takes_or_marks_a_persons_later_label(trained, loose, labels):
    by_model = deciding.let_model_label(trained, 0.8)
    confirmation = images.relabel(trained, loose["book"][:2], "book")
    images.relabel(trained, loose["book"][:1], "lamp")
    changes.undo(confirmation)
    assert labels(loose["book"]) == ["lamp", "book?", "book?"]
    images.relabel(trained, loose["mug"][:1], "mug")
    changes.undo(by_model)
    assert labels(loose["mug"] + loose["book"]) == ["mug", "", "", "lamp", "", ""]


def test_the_mark_survives_merging_deleting_and_export(trained, loose, labels, owner, tmp_path):
    deciding.let_model_label(trained, 0.8)
    classes.merge(trained.classes.get(name="mug"), trained.classes.get(name="lamp"))
    changes.undo(classes.delete(trained.classes.get(name="book")))
    assert labels(loose["mug"] + loose["book"]) == ["lamp?"] * 3 + ["book?"] * 3
    with export.open_export(run_here(kinds.EXPORT, trained)) as packed:
        (tmp_path / "export.zip").write_bytes(packed.read())
    for into in (access.create_collection("Copy", owner), trained):
        record = folders.prepare(into, tmp_path / "export.zip", importing.ImportOptions(), False)
        run_here(kinds.IMPORT, into, kinds.ImportArguments(import_id=record.pk))
        assert (into.images.count(), into.images.filter(unconfirmed=True).count()) == (15, 6)


def test_accuracy_is_never_measured_with_the_models_labels(trained, loose):
    deciding.let_model_label(trained, 0.8)
    images.set_role(trained, loose["book"], "test")
    images.relabel(trained, loose["book"][:1], "book")
    assert [each.query.image for each in queries.of_test_set(trained)] == loose["book"][:1]
    version = trained.active_version
    with Evaluator(version) as evaluator:
        assert not {each.image_id for each in evaluator.corpus.examples} & set(loose["mug"])
    trained.images.update(unconfirmed=True)
    assert not quality_gate.compare(version, loaded.model(version.folder), corpus_of(trained), lambda _: None)


def test_large_collections_go_in_turns(trained, loose, monkeypatch):
    monkeypatch.setattr(suggestions, "MAX_PENDING", 3)
    monkeypatch.setattr(suggestions, "MAX_EXAMPLES", 3)
    assert [(each.image_class.name, each.size) for each in suggestions.current(trained).batches] == [
        ("mug", 3)
    ]
    deciding.decide(trained, dict.fromkeys(loose["mug"], "mug"))
    assert suggested(trained, loose["book"]) == ["book"] * 3
    deciding.decide(trained, {loose["vase"][0]: "vase"})
    with pytest.raises(UserError, match="up to 3 classes"):
        suggestions.current(trained)


def test_typed_names_follow_their_classes(trained, monkeypatch):
    with pytest.raises(UserError, match="needs a model that was trained with SigLIP 2"):
        typed_names.add(trained, ["vase"])
    monkeypatch.setattr(typed_names, "can_read", lambda collection: True)
    monkeypatch.setattr("recognition.vision.embed_texts", lambda texts: np.array([[len(t)] for t in texts]))

    def lengths():
        return {trained.classes.get(pk=pk).name: v[0] for pk, v in typed_names.embeddings(trained).items()}

    change = typed_names.add(trained, ["MUG", "", " tall vase", "Mug"])
    assert lengths() == {"mug": 3, "tall vase": 9}
    merge = classes.merge(trained.classes.get(name="tall vase"), trained.classes.get(name="mug"))
    assert lengths() == {"mug": 3}
    changes.undo(merge)
    changes.undo(classes.delete(trained.classes.get(name="tall vase")))
    assert lengths() == {"mug": 3, "tall vase": 9}
    changes.undo(change)
    assert (lengths(), trained.classes.count()) == ({}, 3)
