import numpy as np
import pytest
from sklearn import linear_model
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import SVC

from recognition.vision.classify import ridge
from recognition.vision.classify.pretrained import Discriminant
from recognition.vision.classify.published import SVM_COST, NaiveBayes, PublishedLearner, chi2_kernel
from recognition.vision.classify.vectors import Projection, unit

RNG = np.random.default_rng(0)
LABELS = np.arange(48) % 4
COUNTS = RNG.poisson(RNG.uniform(1, 5, (4, 12))[LABELS]).astype(np.float32)
VECTORS = unit(COUNTS + 1)
QUERIES = unit(RNG.uniform(0, 1, (30, 12)).astype(np.float32))
KERNELS = {
    "linear_svm": "linear",
    "chi2_svm": lambda x, y: 1 - 2 * ((x[:, None] - y) ** 2 / (x[:, None] + y)).sum(axis=2),
}


def test_the_chi2_kernel_is_the_published_one():
    value = chi2_kernel(np.float32([[0.5, 0.5, 0]]), np.float32([[1, 0, 0]]))
    assert value[0, 0] == pytest.approx(1 - 2 * (0.25 / 1.5 + 0.25 / 0.5))


def test_naive_bayes_is_multinomial_with_add_one_smoothing_and_priors():
    ours, theirs = NaiveBayes.fit(COUNTS[:41], LABELS[:41]), MultinomialNB().fit(COUNTS[:41], LABELS[:41])
    assert ours.log_joint.scores(COUNTS) == pytest.approx(theirs.predict_joint_log_proba(COUNTS), rel=1e-5)
    assert (ours.scores(COUNTS).argmax(axis=1) == theirs.predict(COUNTS)).all()


@pytest.mark.parametrize("method", KERNELS)
def test_one_vs_all_gives_each_svms_margin(method):
    theirs = OneVsRestClassifier(SVC(C=SVM_COST, kernel=KERNELS[method])).fit(VECTORS, LABELS)
    ours = PublishedLearner(VECTORS, LABELS, method, "one_vs_all").model()
    assert ours.scores(QUERIES) == pytest.approx(theirs.decision_function(QUERIES), abs=0.02)


@pytest.mark.parametrize("method", KERNELS)
@pytest.mark.parametrize("classes", [2, 4])
def test_one_vs_one_counts_wins(method, classes):
    vectors, labels = VECTORS[classes > LABELS], LABELS[classes > LABELS]
    theirs = SVC(C=SVM_COST, kernel=KERNELS[method]).fit(vectors, labels)
    wins = np.rint(
        PublishedLearner(vectors, labels, method, "one_vs_one").model().scores(QUERIES) * (classes - 1)
    )
    assert (wins.sum(axis=1) == classes * (classes - 1) / 2).all()
    assert (wins.argmax(axis=1) == theirs.predict(QUERIES)).all()


def test_a_stored_discriminant_gives_cosines_in_its_whitened_space():
    rule = Discriminant(Projection(np.array([1.0, 1]), np.diag([1, 0.5])), centres=np.eye(2))
    assert rule.scores(np.array([[4.0, 9]])) == pytest.approx(np.array([[3 / 5, 4 / 5]]))


def test_a_class_that_was_left_out_never_leads():
    learner = PublishedLearner(VECTORS, LABELS, "linear_svm", "one_vs_all")
    scores, unknown = learner.held_out(np.arange(48), lambda _: None)
    assert (scores.argmax(axis=1) == LABELS).mean() > 0.7
    assert (unknown.argmin(axis=1) == LABELS).all()


def plain_ridge(rows):
    model = linear_model.Ridge(ridge.PENALTY, fit_intercept=False)
    return model.fit(VECTORS[rows].astype(float), np.eye(4)[LABELS[rows]])


@pytest.mark.parametrize("landmarks", [100, 20])
def test_ridge_is_exact_when_its_landmarks_span_the_vectors(monkeypatch, landmarks):
    monkeypatch.setattr(ridge, "LANDMARKS", landmarks)
    monkeypatch.setattr(ridge, "BATCH", 9)
    scores = ridge.Ridge(iter(VECTORS), LABELS, 4).model().scores(QUERIES)
    assert scores == pytest.approx(plain_ridge(np.arange(48)).predict(QUERIES), abs=1e-3)


@pytest.mark.parametrize("left_out", [1, 5, 30])
def test_ridges_closed_form_equals_training_again(left_out):
    expected = plain_ridge(np.arange(left_out, 48)).predict(VECTORS[:left_out])
    scores = ridge.Ridge(VECTORS, LABELS, 4).scores_without(np.arange(left_out))
    assert scores == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("left_out", [1, 5, 30])
def test_ridge_can_cross_validate_on_other_vectors_than_it_learned(left_out):
    learner, rows = ridge.Ridge(VECTORS, LABELS, 4), np.arange(left_out)
    learner.validate_on(rows[::2], QUERIES[rows[::2]])
    asked = np.where(rows[:, None] % 2, VECTORS[rows], QUERIES[rows])
    expected = plain_ridge(np.arange(left_out, 48)).predict(asked)
    assert learner.scores_without(rows) == pytest.approx(expected, abs=1e-3)
