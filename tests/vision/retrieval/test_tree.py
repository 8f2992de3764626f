import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recognition.vision.kmeans import kmeans, nearest_centre
from recognition.vision.retrieval.vocabulary import Tree, Vocabulary

POINTS = np.random.default_rng(0).integers(256, size=(3000, 16), dtype=np.uint8)


def plain_descent(tree, point):
    node = 0
    while (children := np.arange(*tree.first_child[node : node + 2])).size:
        node = children[np.square(tree.centres[children] - point).sum(axis=1).argmin()]
    return tree.leaf_of_node[node]


def test_kmeans_finds_separate_clusters():
    truth = np.array([[0, 0], [100, 0], [0, 100]])
    points = truth.repeat(50, axis=0) + np.random.default_rng(0).normal(size=(150, 2))
    centres = kmeans(points, 3, seed=0)
    np.testing.assert_allclose(centres[nearest_centre(truth, centres)], truth, atol=0.5)


@settings(max_examples=15)
@given(st.integers(2, 9), st.integers(1, 4), st.integers(2, 400))
def test_descent_equals_the_plain_one_and_the_shape_keeps_its_limits(branching, depth, min_members):
    tree = Tree.grow(POINTS[:600], branching, depth, min_members, seed=0)
    others = POINTS[600:660]
    assert tree.descend(others)[:, 0].tolist() == [plain_descent(tree, point) for point in others]
    assert np.diff(tree.first_child).max() <= branching
    assert tree.leaves <= branching**depth


def test_a_node_with_too_few_members_stays_a_leaf():
    assert Tree.grow(POINTS[:99], 4, 5, min_members=100, seed=0).leaves == 1
    assert Tree.grow(POINTS[:100], 4, 5, min_members=100, seed=0).leaves == 4


def test_probing_every_leaf_gives_exact_search():
    tree = Tree.grow(POINTS, 3, 4, min_members=330, seed=0)
    centres = tree.centres[tree.leaf_of_node >= 0]
    exact = np.square(POINTS[:20, None] - centres).sum(axis=2).argsort(axis=1)
    found = tree.descend(POINTS[:20], probes=tree.leaves + 1)
    assert np.array_equal(found[:, :-1], exact)
    assert (found[:, -1] == -1).all()


@pytest.mark.parametrize(
    ("points", "leaves"), [(POINTS[:0], 1), (POINTS[:1].repeat(900, 0), 1), (POINTS[:2].repeat(900, 0), 2)]
)
def test_repeated_or_absent_descriptors_end(points, leaves):
    vocabulary = Vocabulary.learn(points, 16, 20, 2, seed=0)
    assert vocabulary.tree.leaves == leaves
    assert vocabulary.words(POINTS[:5]).leaves.min() >= 0


def test_each_signature_bit_halves_its_leaf_and_follows_the_projection():
    vocabulary = Vocabulary.learn(POINTS, 4, 1, 2, seed=0)
    leaves, signatures = (column[:, 0] for column in vocabulary.words(POINTS))
    bits = (signatures[:, None] >> np.arange(64, dtype=np.uint64)) & np.uint64(1)
    assert np.array_equal(
        bits, POINTS.astype(np.float32) @ vocabulary.projection > vocabulary.medians[leaves]
    )
    for leaf in range(4):
        assert bits[leaves == leaf].mean(axis=0) == pytest.approx(0.5, abs=0.01)
