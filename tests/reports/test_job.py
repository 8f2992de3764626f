import pytest
from PIL import Image as Picture
from PIL import ImageDraw

from recognition.curation import dismissing, images
from recognition.importing import ImportOptions, upload_at_once
from recognition.jobs import kinds
from recognition.jobs.inline import run_here
from recognition.models import Image, Job
from recognition.pictures.decoding import decode
from recognition.pictures.fingerprint import fingerprint
from recognition.reports import export, headlines, runs
from recognition.reports.findings import Findings
from recognition.storage import originals
from tests.pictures import another_view, textured
from tests.world import photo

TEST = Image.Role.TEST


def fingerprinted(*rows):
    for image in rows:
        with originals.open_file(image) as file:
            image.fingerprint = fingerprint(decode(file))
        image.save()


def advice(report, kind):
    return [row for row in report["advice"] if row["kind"] == kind]


def test_every_label_is_tested_with_its_relatives_hidden(collection, add_image, add_views, measure):
    relatives = []
    for seed, label in enumerate(["mug", "book"]):
        view = another_view(textured(seed), 20)
        copies = [add_image(each, label) for each in (view, view.resize((view.width // 2, view.height // 2)))]
        fingerprinted(*copies)
        relatives += [{each.pk for each in pair} for pair in (copies, add_views(seed, label, 2, group=label))]
    guessed = add_image(another_view(textured(0), 21), "mug", unconfirmed=True)
    report = measure()
    assert (report["source"], report["top1"], report["queries"]) == ("held_out", 1, 8)
    nearest = {e.image: e.result.prediction.nearest for e in Findings.of(collection.reports.get()).known}
    assert not any(nearest[image] in pair for pair in relatives for image in pair)
    assert guessed.pk not in {*nearest, *nearest.values()}
    assert "New photos may fare differently" in report["page"]


def test_real_unknown_photos_are_not_averaged_with_simulated_ones(add_image, add_views, train, measure):
    for seed, label in enumerate(["mug", "book", "lamp"]):
        add_views(seed, label)
    train()
    for seed in (0, 1, 2, 9):
        add_image(another_view(textured(seed), 31), "unknown", f"other-{seed}.jpg", role=TEST)
    report = measure()
    figures = {row["figure"]: (row["value"], row["n"], row["test"]) for row in report["figures"]}
    assert figures["top1"] == (1, 9, "Held-out photos")
    assert figures["false_match"] == (0.75, 4, "The test set")
    assert figures["simulated_false_match"][1:] == (9, "Classes hidden")
    assert report["at_threshold"]["false_match"] == 0.75
    real = {row["name"]: row["false_match"] for row in report["unknown"] if row["kind"] == "real"}
    assert real == {f"other-{seed}.jpg": seed != 9 for seed in (0, 1, 2, 9)}
    assert "It names 3 of 4 real photos" in report["page"]


def test_boxes_are_tested_by_a_model_that_has_not_seen_them(collection, add_views, measure, data_dir):
    for seed, label in enumerate(["mug", "book"]):
        for image in add_views(seed, label):
            image.boxes.create(image_class=image.image_class, x1=0.05, y1=0.05, x2=0.95, y2=0.95)
    assert "boxes have not been tested" in measure(thorough=False)["page"]
    report = measure()
    assert "A second model" in report["box_method"]
    assert {(row["class"], row["boxes"], row["recall"]) for row in report["box_classes"]} == {
        ("mug", 1, 1),
        ("book", 1, 1),
    }
    assert [each.name for each in (data_dir / "models").iterdir()] == [collection.active_version.folder]


def test_a_catalogue_is_told_what_it_will_confuse(add_image, measure):
    for seed, label in enumerate(["tea", "rice", "apple juice"]):
        add_image(textured(seed), label)
    add_image(another_view(textured(2), 14), "orange juice")
    report, juices = measure(), {"apple juice", "orange juice"}
    assert [{row["class"], row["other_class"]} for row in advice(report, "lookalikes")] == [juices]
    assert [{row["class"], row["other_class"]} for row in advice(report, "needs_photos")[:2]] == [juices] * 2
    assert "<strong>apple juice</strong> and <strong>orange juice</strong>" in report["page"]


def test_a_new_test_set_starts_one_report(collection, owner, add_views, train, run_jobs):
    add_views(0, "mug", 2)
    add_views(1, "book", 2)
    train()
    run_jobs()
    upload_at_once(collection, owner, [photo(0, 31)], ImportOptions(label="mug", test=True))
    run_jobs()
    assert [(each.source, each.top1) for each in collection.reports.all()] == [
        ("test_set", 1),
        ("held_out", 1),
    ]

    images.relabel(collection, [collection.images.filter(role="train").first().pk], "cup")
    assert not collection.jobs.active().filter(kind=kinds.REPORT.name).exists()
    images.relabel(collection, [collection.images.get(role=TEST).pk], "book")
    run_jobs()
    assert collection.reports.first().top1 == 0


def test_labels_that_mean_nothing_score_no_better_than_chance(add_image, measure):
    for seed in range(24):
        add_image(textured(seed, (160, 120)), f"class {seed % 12}")
    top1 = measure(thorough=False)["figures"][0]
    assert (top1["n"], top1["chance"]) == (24, pytest.approx(1 / 12))
    # Luck gets eight right once in 2,000 tries. A model that could find the photo itself would get all.
    assert top1["value"] < 8 / 24


@pytest.mark.parametrize(
    ("labels", "reason"), [(["mug", "book"], "two unrelated"), ([None, None], "No image")]
)
def test_with_nothing_to_hold_out_there_is_no_figure(collection, add_image, measure, labels, reason):
    for seed, label in enumerate(labels):
        add_image(textured(seed), label)
    report = measure()
    assert (report["top1"], report["top6"], report["map"], report["figures"]) == (None, None, None, [])
    assert "No figure" in report["page"]
    assert reason in headlines.of_versions([collection.active_version])[collection.active_version_id].why_not


def test_one_class_is_judged_by_whether_it_is_named(add_views, measure):
    add_views(0, "mug")
    report = measure()
    assert (report["figures"][0]["chance"], report["at_threshold"]["right"]) == (1, 1)
    assert "With a single class" in report["page"]


def test_a_test_set_is_scored_as_given(collection, add_image, add_views, train, measure):
    mug, moved, _ = add_views(0, "mug")
    add_views(1, "book", group="monday")
    train()
    images.set_role(collection, [moved.pk], TEST)
    copy = add_image(another_view(textured(0), 5).resize((mug.width // 2, mug.height // 2)), "mug", role=TEST)
    fingerprinted(mug, copy)
    boxed = add_image(textured(1), "book", role=TEST, group="monday")
    boxed.boxes.create(image_class=boxed.image_class, x1=0, y1=0, x2=1, y2=1)
    add_image(textured(1), "mug", "wrong.jpg", role=TEST)
    add_image(textured(7), "vase", role=TEST)
    add_image(textured(8), None, role=TEST)

    report = measure()
    assert (report["source"], report["queries"], report["top1"]) == ("test_set", 3, pytest.approx(2 / 3))
    assert [each["copy_of_image"] for each in report["outcomes"]] == [mug.pk, None, None]
    assert report["top1_without_copies"] == 0.5
    assert "The test holds 1 copy" in report["page"]
    assert {"class": "mug", "answer": "book", "queries": 1} in report["confusion"]
    assert {row["figure"]: row["value"] for row in report["figures"]}["box_recall"] == 1
    assert "classes that the model lacks" in report["unknown_method"]
    for words, note in zip(["before the move", "no label", "share a group"], report["notes"], strict=True):
        assert words in note
    assert measure(held_out=True)["source"] == "held_out"


def test_advice_names_each_fault_until_it_is_fixed(collection, add_image, add_views, measure):
    for seed, label in enumerate(["mug", "book", "lamp"]):
        add_views(seed, label, 4)
    wrong = add_image(another_view(textured(0), 30), "book", "wrong.jpg")
    for angle, label in [(0, "vase"), (14, "Vase")]:
        add_image(another_view(textured(5), angle), label)
    little_detail = Picture.new("RGB", (320, 240), "white")
    ImageDraw.Draw(little_detail).rectangle((0, 0, 160, 240), fill="grey")
    little_detail = add_image(little_detail, "card", "plain.jpg")

    report = measure()
    assert report["labels_checked"] == 16
    assert [(row["image"], row["other_class"]) for row in advice(report, "mislabelled")] == [
        (wrong.pk, "mug")
    ]
    assert [{row["class"], row["other_class"]} for row in advice(report, "lookalikes")] == [{"vase", "Vase"}]
    assert {row["class"] for row in advice(report, "needs_photos")} == {"vase", "Vase", "card"}
    assert [row["image"] for row in advice(report, "little_detail")] == [little_detail.pk]

    dismissing.keep_label(wrong)
    images.trash(collection, [little_detail.pk])
    left = {row["kind"] for row in export.table(collection.reports.get(), "advice")}
    assert left == {"lookalikes", "needs_photos"}


def test_only_the_newest_training_gets_its_short_report(collection, add_views, train, run_jobs):
    add_views(0, "mug", 2)
    add_views(1, "book", 2)
    old, new = train(), train()
    assert not collection.reports.exists()
    run_jobs()
    assert [(each.version, each.thorough, each.top1) for each in collection.reports.all()] == [
        (new, False, 1)
    ]
    assert set(collection.jobs.values_list("state", flat=True)) == {Job.State.DONE}

    assert headlines.compare(old, new) is None
    assert runs.start_comparison(old, new) == runs.start_comparison(old, new)
    run_jobs()
    comparison = headlines.compare(old, new)
    assert (comparison.shared, comparison.verdict) == (4, "unclear")


def test_the_papers_experiments(collection, add_views, train):
    for seed, label in enumerate(["mug", "book", "lamp"]):
        add_views(seed, label)
    version = train()
    for kind in ("trees", "curves"):
        assert (
            run_here(kinds.STUDY, collection, kinds.StudyArguments(version=version.pk, kind=kind)).error == ""
        )
    curves, trees = map(export.study_table, collection.studies.all())
    assert len(trees) == 5 * 4 + 1
    assert {(row["queries"], row["top1"]) for row in trees if row["scoring"] == "class_tfidf"} == {(3, 1)}
    assert {row["classifier"] for row in curves} == {"ridge", "naive_bayes", "linear_svm", "chi2_svm"}
