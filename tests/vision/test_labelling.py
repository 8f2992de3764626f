import numpy as np
import pytest

from recognition.vision import NO_CLASS, SURE, LabellingSpace, suggest_labels
from recognition.vision.classify.vectors import unit
from recognition.vision.labelling import _cosines_with_means, _propagated


def blobs(sizes, seed=0, noise=0.5):
    """Class n has the id 10 n. The classes' centres serve as the embeddings of their names."""
    rng = np.random.default_rng(seed)
    owners = np.repeat(np.arange(len(sizes)), sizes)
    centres = unit(rng.normal(size=(len(sizes), 32))).astype(np.float32)
    points = unit(centres[owners] + noise * unit(rng.normal(size=(len(owners), 32)))).astype(np.float32)
    return LabellingSpace(points, points), 10 * owners, centres


def first_of_each(truth, count=1):
    ranks = np.arange(len(truth)) - np.searchsorted(truth, truth)
    return np.where(ranks < count, truth, NO_CLASS)


@pytest.mark.parametrize("seed", range(3))
def test_one_label_a_class_is_enough_whatever_their_sizes_but_is_never_sure(seed):
    space, truth, _ = blobs([60, 4, 15], seed)
    labels = first_of_each(truth)
    found = suggest_labels(space, labels)
    assert (found.choices[:, 0] == truth)[labels == NO_CLASS].all()
    assert (found.choices[:, 3:] == NO_CLASS).all()
    assert found.confidence[labels == NO_CLASS].max() < SURE


@pytest.mark.parametrize("named", [1, 2])
def test_a_class_with_no_name_is_doubted_asked_about_first_and_clustered(named):
    space, truth, _ = blobs([20] * (named + 2))
    unnamed = truth >= 10 * named
    found = suggest_labels(space, np.where(unnamed, NO_CLASS, first_of_each(truth, 5)))
    assert found.confidence[unnamed].max() < 0.8 < SURE < np.median(found.confidence[~unnamed])
    assert set(truth[found.most_useful(np.arange(len(truth)), 2)]) == set(truth[unnamed])
    assert (
        sorted(map(sorted, found.clusters(np.flatnonzero(unnamed))))
        == np.flatnonzero(unnamed).reshape(2, 20).tolist()
    )


def test_a_rejected_class_is_not_offered_again():
    space, truth, _ = blobs([8, 8])
    found = suggest_labels(space, first_of_each(truth), [(3, 0), (4, 0), (4, 10), (5, 999)])
    assert found.choices[3:6, :2].tolist() == [[10, NO_CLASS], [NO_CLASS, NO_CLASS], [0, 10]]
    assert found.confidence[3] < 0.5
    assert found.confidence[4] == 0


def test_names_sort_images_alone_or_beside_labels():
    space, truth, centres = blobs([12, 12, 12])
    nothing = np.full(len(truth), NO_CLASS)
    found = suggest_labels(space, nothing, names={0: centres[0], 10: centres[1], 20: centres[2]})
    assert (found.choices[:, 0] == truth).all()
    assert found.confidence.max() < SURE
    labels = np.where(truth < 20, first_of_each(truth), NO_CLASS)
    assert (suggest_labels(space, labels, names={20: centres[2]}).choices[:, 0] == truth).all()


@pytest.mark.parametrize("count", [1, 2, 3, 5])
@pytest.mark.parametrize("label", [NO_CLASS, 7])
def test_few_and_equal_images(count, label):
    labels = np.array([label] + [NO_CLASS] * (count - 1))
    found, rows = suggest_labels(LabellingSpace(np.zeros((count, 1), np.float32)), labels), np.arange(count)
    assert np.isfinite(found.confidence).all()
    assert (found.choices[:, 0] == label).all()
    assert sorted(found.most_useful(rows, 9)) == sorted(np.concatenate(found.clusters(rows))) == list(rows)


def test_a_row_is_left_out_of_its_own_mean():
    points, members = (
        unit(np.random.default_rng(0).normal(size=(5, 3))),
        np.random.default_rng(1).random((5, 2)),
    )
    expected = [unit(np.delete(members, n, 0).T @ np.delete(points, n, 0)) @ points[n] for n in range(5)]
    assert _cosines_with_means(points, members) == pytest.approx(np.array(expected))


def test_propagation_on_a_ring_is_near_the_closed_form():
    neighbours, seeds = (np.arange(6)[:, None] + [1, -1]) % 6, np.eye(6)[:, [0, 3]]
    ring = (np.roll(np.eye(6), 1, 0) + np.roll(np.eye(6), -1, 0)) / 2
    exact = np.linalg.solve(np.eye(6) - 0.85 * ring, seeds)
    shares = _propagated(neighbours, np.ones((6, 2)), seeds)
    assert shares == pytest.approx(exact / exact.sum(axis=1, keepdims=True), abs=0.03)
