import numpy as np
import pytest
from PIL import Image, ImageOps

from recognition.vision.errors import ModelError
from recognition.vision.features.surf import Surf
from recognition.vision.recognizer import Recognizer
from recognition.vision.retrieval.verification import TOLERANCE
from recognition.vision.settings import SCHEMES, SCORINGS, SearchOptions, TrainingSettings
from tests.pictures import another_view, textured
from tests.vision.models import classes_of, corpus_of, picture_of, trained

UNKNOWN = 99


@pytest.fixture(scope="module")
def corpus():
    """Class n has images 10n and 10n + 1, which show `textured(n)`."""
    return corpus_of({10 * n + v: (n, another_view(textured(n), -9 * v)) for n in range(6) for v in range(2)})


@pytest.fixture(scope="module")
def recognizer(corpus, tmp_path_factory):
    return trained(corpus, tmp_path_factory.mktemp("model"))


def photo(seed):
    return picture_of(another_view(textured(seed), 25))


def scene(*placed):
    canvas = Image.new("RGB", (760, 520), "grey")
    for seed, corner in placed:
        canvas.paste(textured(seed), corner)
    return picture_of(canvas)


def test_a_known_thing_is_named_by_sift_alone(recognizer, monkeypatch):
    monkeypatch.delattr(Surf, "extract")
    answer = recognizer.search(photo(3))
    assert (answer.match_class, list(answer.seconds)) == (3, ["sift"])
    assert {image.id for image in answer.images[:2]} == {30, 31}


def test_an_unknown_thing_runs_surf_and_is_refused_with_guesses(recognizer):
    answer = recognizer.search(photo(UNKNOWN), SearchOptions(top=200))
    assert (answer.match_class, answer.reason, answer.regions) == (None, "unconvincing", [])
    assert list(answer.seconds)[:2] == ["sift", "surf"]
    assert (len(answer.classes), len(answer.images)) == (6, 12)
    for ranking in (answer.classes, answer.images):
        scores = [each.score for each in ranking]
        assert scores == sorted(scores, reverse=True) and scores[-1] >= 0 and scores[0] < 0.5


def test_the_outline_is_in_pixels_of_the_full_size_query(recognizer):
    (region,) = recognizer.search(scene((2, (300, 100))).within(640)).regions
    np.testing.assert_allclose(region.polygon, [(300, 100), (620, 100), (620, 340), (300, 340)], atol=2)


def test_two_things_get_two_outlines_and_the_central_one_leads(recognizer):
    for central, other in [(1, 4), (4, 1)]:
        answer = recognizer.search(scene((other, (0, 0)), (central, (290, 200))))
        assert answer.match_class == central
        assert sorted(region.class_id for region in answer.regions) == [1, 4]


def test_two_copies_of_one_thing_get_two_outlines(recognizer):
    regions = recognizer.search(scene((1, (20, 20)), (1, (400, 250)))).regions
    assert sorted(round(region.box[0], -1) for region in regions) == [20, 400]


def test_a_mirror_image_is_found_where_it_is(recognizer):
    query = scene((2, (400, 100))).mirrored()
    answer = recognizer.search(query)
    assert answer.match_class == 2
    assert answer.regions[0].box == pytest.approx((40, 100, 360, 340), abs=3)
    assert recognizer.matched_points(query, 20).verified


@pytest.mark.parametrize(("size", "reason"), [((300, 200), "blank"), ((300, 8), "tiny")])
def test_a_useless_picture_says_why(recognizer, size, reason):
    assert recognizer.search(picture_of(Image.new("RGB", size, "white"))).reason == reason


def test_a_picture_with_no_keypoints_is_no_match(recognizer):
    answer = recognizer.search(picture_of(Image.linear_gradient("L")))
    assert answer.match_class is None and len(answer.classes) == 6


@pytest.fixture(scope="module")
def fine_trees(corpus, tmp_path_factory):
    """The published scorings have no signatures, and so need small leaves."""
    return trained(corpus, tmp_path_factory.mktemp("model"), branching=10, depth=5, min_members=10)


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("scoring", SCORINGS)
def test_every_scheme_and_scoring_finds_a_stored_picture(fine_trees, scheme, scoring):
    answer = fine_trees.search(picture_of(textured(4)), SearchOptions(scheme=scheme, scoring=scoring))
    assert answer.classes[0].id == answer.match_class == 4
    assert list(answer.seconds) == {"fused": ["sift", "surf"], "cascade": ["sift"]}.get(scheme, [scheme])


def test_the_published_cascade_goes_on_without_a_margin_and_takes_any_order(fine_trees):
    options = SearchOptions(scoring="class_tfidf", trees=("surf", "sift"))
    assert list(fine_trees.search(photo(UNKNOWN), options).seconds) == ["surf", "sift"]


def test_a_tree_that_the_model_lacks_is_named(recognizer):
    with pytest.raises(ModelError, match="no tree “orb”"):
        recognizer.search(photo(0), SearchOptions(scheme="orb"))


def test_labels_and_deletions_need_no_training(recognizer, corpus):
    classes = classes_of(corpus) | {10: 77, 11: 77}
    del classes[20], classes[21]
    changed = Recognizer.of(recognizer.model, classes)
    assert changed.search(photo(1)).match_class == 77
    gone = changed.search(photo(2), SearchOptions(top=200))
    assert gone.match_class is None
    assert {image.id for image in gone.images} == classes.keys()
    assert Recognizer.of(recognizer.model, {}).search(photo(1)).images == []


def test_an_added_segment_is_searched_with_the_rest(recognizer, corpus):
    segment = recognizer.model.index(corpus_of({500: (50, textured(50))}))
    grown = Recognizer.of(recognizer.model, classes_of(corpus) | {500: 50}, [segment])
    assert [grown.search(photo(n)).match_image for n in (50, UNKNOWN)] == [500, None]
    assert grown.search(photo(5)).match_class == 5


def test_unlabelled_views_of_one_thing_do_not_compete(recognizer, corpus):
    answer = Recognizer.of(recognizer.model, dict.fromkeys(classes_of(corpus))).search(photo(3))
    assert (answer.match_class, answer.classes) == (None, [])
    assert answer.match_image in (30, 31)
    assert answer.confidence > 0.95


def test_one_picture_under_two_labels_is_ambiguous(recognizer, corpus):
    segment = recognizer.model.index(corpus_of({500: (50, textured(2))}))
    classes = classes_of(corpus) | {500: 50}
    del classes[21]
    answer = Recognizer.of(recognizer.model, classes, [segment]).search(photo(2))
    assert (answer.reason, {each.id for each in answer.classes[:2]}) == ("ambiguous", {2, 50})


def test_the_background_class_is_never_the_answer(recognizer, corpus):
    answer = Recognizer.of(recognizer.model, classes_of(corpus), background_class=3).search(photo(3))
    assert (answer.match_class, answer.reason, answer.regions) == (None, "background", [])
    assert 3 not in [each.id for each in answer.classes]


def test_a_chosen_threshold_decides(recognizer):
    assert recognizer.search(photo(UNKNOWN), SearchOptions(threshold=0)).match_class is not None
    assert recognizer.search(photo(1), SearchOptions(threshold=1)).match_class is None


def test_the_threshold_decides_whether_a_mirror_is_tried_and_believed(recognizer):
    query = scene((2, (400, 100))).mirrored()
    content, strict = (recognizer.search(query, SearchOptions(threshold=each)) for each in (0, 1))
    assert "mirror" not in content.seconds
    assert "mirror" in strict.seconds
    assert (strict.match_class, strict.regions) == (None, [])


def test_matched_points_join_the_same_spots(recognizer):
    points = recognizer.matched_points(scene((2, (300, 100))), 20)
    assert points.verified and len(points.query) > 100
    apart = points.query * (760, 520) - (300, 100) - points.stored * (320, 240)
    assert np.abs(apart).max() < TOLERANCE * 760 + 0.5


@pytest.mark.parametrize("classes", [1, 2, 5])
def test_one_image_a_class_still_matches_and_refuses(tmp_path, classes):
    recognizer = trained(corpus_of({n: (n, textured(n)) for n in range(classes)}), tmp_path)
    assert [recognizer.search(photo(n)).match_class for n in (0, 97, 98, 99)] == [0, None, None, None]


def test_things_that_differ_only_in_colour_are_told_apart(tmp_path):
    def dyed(colour):
        grey = textured(0).convert("L")
        planes = [Image.new("L", grey.size, level) for level in colour]
        return Image.merge("YCbCr", [grey.point(lambda level: 60 + level // 2), *planes]).convert("RGB")

    colours = [(100, 160), (160, 110), (105, 105), (150, 150)]
    recognizer = trained(corpus_of({n: (n, dyed(colour)) for n, colour in enumerate(colours)}), tmp_path)
    dim = [another_view(dyed(colour), 20).point(lambda level: level * 0.75) for colour in colours]
    assert [recognizer.search(picture_of(image)).match_class for image in dim] == [0, 1, 2, 3]


def test_a_twentieth_of_a_large_scan_finds_it(tmp_path):
    scans = [ImageOps.scale(textured(n, (1100, 800)), 2) for n in range(2)]
    recognizer = trained(
        corpus_of({n: (None, scan) for n, scan in enumerate(scans)}), tmp_path, descriptors=["sift", "surf"]
    )
    crops = [picture_of(scan.crop((1300, 300, 1792, 658))) for scan in scans]
    assert [recognizer.search(crop).match_image for crop in crops] == [0, 1]


@pytest.mark.parametrize("name", TrainingSettings().descriptors)
def test_each_descriptor_works_as_the_only_tree(corpus, tmp_path, name):
    recognizer = trained(corpus, tmp_path, descriptors=[name])
    query = picture_of(textured(3).crop((8, 6, 320, 240)))
    assert recognizer.search(query).classes[0].id == 3
    assert recognizer.search(query, SearchOptions(scheme=name)).classes[0].id == 3


def test_a_confirmed_image_brings_along_one_that_the_query_does_not_overlap(tmp_path):
    wall = textured(7, (720, 240))
    parts = {100: wall.crop((120, 0, 520, 240)), 101: wall.crop((360, 0, 720, 240))}
    corpus = corpus_of(
        {n: (None, image) for n, image in ({n: textured(n) for n in range(6)} | parts).items()}
    )
    answer = trained(corpus, tmp_path).search(picture_of(wall.crop((0, 0, 320, 240))))
    assert [image.id for image in answer.images[:2]] == [100, 101]
