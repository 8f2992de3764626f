from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recognition.pictures.picture import Picture
from recognition.vision import persistence
from recognition.vision.classify.classifier import Classifier
from recognition.vision.classify.published import folds_by_group
from recognition.vision.classify.sampling import even_sample
from recognition.vision.classify.settings import METHODS, ClassifierSettings
from recognition.vision.classify.training import train_classifier
from recognition.vision.classify.view import View
from recognition.vision.corpus import Corpus, Example
from recognition.vision.evaluation.learning_curves import learning_curves
from tests.vision.shapes import CLUTTER, CROSS, FLAG, RING, STRIPES, Pictures, corpus_of, photo, unheard

THREE = {RING: 8, CROSS: 8, STRIPES: 8}
BLANK = Picture.of(np.zeros((60, 80, 3), np.uint8))


def train(corpus, **settings):
    return train_classifier(corpus, ClassifierSettings(**settings), unheard)


def scores_of_new(classifier, kind, count=6):
    rng = np.random.default_rng(kind)
    return np.stack([classifier.scores(View.of(photo(kind, rng)[0])) for _ in range(count)])


def share_named(classifier, kind):
    return np.mean(classifier.class_ids[scores_of_new(classifier, kind).argmax(axis=1)] == kind)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"encoding": "llc", "classifier": "linear_svm"},
        {"encoding": "pyramid", "classifier": "chi2_svm", "multiclass": "one_vs_one"},
        {"encoding": "counts", "classifier": "chi2_svm"},
        {"classifier": "naive_bayes"},
    ],
    ids=str,
)
def test_a_stored_classifier_names_new_pictures(settings, tmp_path):
    classifier, held_out = train(corpus_of(THREE), words=40, **settings)
    persistence.save(tmp_path, classifier)
    stored = persistence.load(tmp_path, Classifier)
    assert np.mean([share_named(stored, kind) for kind in THREE]) > 0.8
    assert np.mean(stored.class_ids[held_out.scores.argmax(axis=1)] == held_out.class_ids) > 0.8
    assert not (stored.class_ids[held_out.unknown_scores.argmax(axis=1)] == held_out.class_ids).any()
    assert np.isfinite(stored.scores(View.of(BLANK))).all()


def test_sift_stands_in_when_surf_is_off():
    settings = ClassifierSettings(encoding="counts", words=16)
    classifier, _ = train_classifier(corpus_of({RING: 3, CROSS: 3}), settings, unheard, surf=False)
    assert classifier.encoder.words.shape == (16, 128)


@pytest.mark.parametrize("sizes", [{RING: 10}, {RING: 10, CROSS: 10}, THREE], ids=len)
def test_held_out_scores_tell_where_to_refuse(sizes):
    classifier, held_out = train(corpus_of(sizes))
    assert held_out.unknown_scores.max(axis=1).mean() > 0.05
    known, unknown = (np.median(part.max(axis=1)) for part in (held_out.scores, held_out.unknown_scores))
    assert np.median(scores_of_new(classifier, RING).max(axis=1)) > (known + unknown) / 2
    assert np.median(scores_of_new(classifier, FLAG).max(axis=1)) < (known + unknown) / 2


def test_copies_in_a_group_do_not_flatter_the_held_out_scores():
    corpus = corpus_of({RING: 5, CROSS: 5})
    _, once = train(corpus)
    _, twice = train(replace(corpus, examples=corpus.examples * 2))
    assert twice.scores.max(axis=1).mean() == pytest.approx(once.scores.max(axis=1).mean(), abs=0.08)


def test_classes_of_one_image_train_nothing_and_read_nothing():
    assert train(Corpus([Example(n, n, n) for n in range(5000)], Pictures())) is None


def test_a_background_alone_trains_nothing():
    assert train(corpus_of({CLUTTER: 4, RING: 1}, background=CLUTTER)) is None


def test_uneven_tiny_unlabelled_and_background_classes_together():
    corpus = corpus_of({RING: 40, CROSS: 4, FLAG: 2, None: 3, CLUTTER: 6}, background=CLUTTER)
    classifier, held_out = train(corpus)
    assert classifier.class_ids.tolist() == [RING, CROSS, CLUTTER]
    assert len(held_out.image_ids) == 50
    assert min(share_named(classifier, kind) for kind in (RING, CROSS, CLUTTER)) > 0.8


@pytest.mark.parametrize("method", METHODS)
def test_blank_pictures_train_without_error(method):
    corpus = Corpus([Example(n, n % 2, n) for n in range(6)], Pictures([BLANK] * 6))
    _, held_out = train(corpus, classifier=method)
    assert np.isfinite(held_out.scores).all()
    assert np.isfinite(held_out.unknown_scores).all()


def test_a_sample_spares_small_classes():
    examples = [Example(n, 0 if n < 100 else n % 2 + 1, n) for n in range(106)]
    sample = even_sample(examples, 20, np.random.default_rng(0))
    assert Counter(example.class_id for example in sample) == {0: 14, 1: 3, 2: 3}


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 9)), min_size=1))
def test_a_group_is_never_split_between_folds(rows):
    labels, groups = np.array(rows).T
    assert len(set(zip(groups, folds_by_group(labels, groups, 3), strict=True))) == len(set(groups))


def test_learning_curves_rise_for_every_classifier():
    points = learning_curves(corpus_of(dict.fromkeys(THREE, 12)), ClassifierSettings(words=40), unheard)
    for method in METHODS:
        curve = [point for point in points if point.classifier == method]
        assert (curve[0].images, curve[-1].images) == (3, 24)
        assert curve[-1].accuracy >= max(curve[0].accuracy, 0.8)
        assert curve[-1].f_score >= 0.8


def test_one_class_has_no_learning_curve():
    assert learning_curves(corpus_of({RING: 4}), ClassifierSettings(), unheard) == []
