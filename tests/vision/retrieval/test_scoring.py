import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recognition.vision.features.base import Features
from recognition.vision.retrieval import postings, voting
from recognition.vision.retrieval.postings import Hits, Postings
from recognition.vision.retrieval.published import LeafCounts
from recognition.vision.retrieval.vocabulary import Vocabulary

# Three leaves and three images. Images 0 and 1 are class A, and image 2 is class B, so
# d = [[3, 1], [0, 2], [1, 1]], m = [4, 2, 2], n = [2, 3], D_j = [4, 4] and D = 8.
THREE_LEAVES = Postings(
    starts=np.array([0, 4, 6, 8]),
    rows=np.array([0, 0, 1, 2, 2, 2, 1, 2], np.uint16),
    signatures=np.zeros(8, np.uint64),
    frames=None,
    counts=np.array([2, 2, 4]),
)
QUERY_LEAVES = np.array([0, 0, 1])


@pytest.mark.parametrize(
    ("scoring", "expected"),
    [
        ("weighted_tfidf", [2 * 3 / 4 * math.log(3 / 2), (2 * 1 / 4 + 2 / 2) * math.log(3 / 3)]),
        ("vocabulary_tree", [2 * 3 * math.log(8 / 4), 2 * 1 * math.log(8 / 4) + 2 * math.log(8 / 2)]),
        ("class_tfidf", [2 * 3 / 4 * math.log(8 / 4), (2 * 1 / 4 + 2 / 2) * math.log(8 / 4)]),
    ],
)
def test_the_published_scorings(scoring, expected):
    counts = LeafCounts.of_images([THREE_LEAVES]).merged(np.array([0, 0, 1]), 2)
    assert counts.scores(QUERY_LEAVES, scoring) == pytest.approx(expected)


def test_a_deleted_image_counts_in_no_published_term():
    counts = LeafCounts.of_images([THREE_LEAVES]).merged(np.array([-1, 0, 1]), 2)
    # Now d = [[1, 1], [0, 2], [1, 1]], D_j = [2, 4] and D = 6.
    assert counts.scores(QUERY_LEAVES, "class_tfidf") == pytest.approx([math.log(3), 2 * math.log(1.5)])


def hits_of(*triples):
    feature, row, distance = np.array(triples).T
    return Hits(
        feature.astype(np.int32),
        row.astype(np.int32),
        distance.astype(np.uint8),
        np.zeros(len(row), np.uint32),
    )


# A distance of 0 weighs 1, and one of 14 weighs 1/e.
HITS = hits_of((0, 0, 0), (0, 1, 14), (0, 2, 14), (1, 2, 0))
FAR = 1 / math.e


def test_the_default_class_score():
    total = 1 + 2 * FAR
    expected = [(1 + FAR) / total * math.log(13 / 4) / 2, (FAR * FAR / total + 1) * math.log(13 / 9) / 3]
    assert voting.class_scores(HITS, np.array([0, 0, 1], np.int32), np.array([4, 9])) == pytest.approx(
        expected
    )


def test_with_one_class_the_rarity_factor_is_dropped():
    assert voting.class_scores(HITS, np.zeros(3, np.int32), np.array([16])) == pytest.approx([2 / 4])


def test_the_image_score_leaves_masked_images_out():
    expected = [math.sqrt(1 / (1 + FAR)) / 2, 0, (FAR * math.sqrt(FAR / (1 + FAR)) + 1) / 3]
    found = voting.image_scores(HITS, np.array([0, -1, 1], np.int32), np.array([4, 1, 9]))
    assert found == pytest.approx(expected)


def test_hits_are_every_close_signature_in_a_probed_leaf():
    rng = np.random.default_rng(0)
    images = [
        Features(rng.uniform(0.1, 1, (n, 4)), rng.integers(256, size=(n, 32), dtype=np.uint8), (1, 1))
        for n in (90, 0, 70)
    ]
    vocabulary = Vocabulary.learn(np.concatenate([image.descriptors for image in images]), 3, 2, 2, seed=0)
    asked = vocabulary.words(rng.integers(256, size=(30, 32), dtype=np.uint8), probes=3)
    expected = [
        (feature, row, distance, code)
        for row, image in enumerate(images)
        for (leaf,), (signature,), code in zip(
            *vocabulary.words(image.descriptors), postings.pack(image.frames), strict=True
        )
        for feature, probe in np.argwhere(asked.leaves == leaf)
        if (distance := int(signature ^ asked.signatures[feature, probe]).bit_count()) <= 24
    ]
    found = Postings.build(vocabulary, images, with_frames=True).hits(asked)
    assert len(expected) > 50
    assert sorted(zip(*found, strict=True)) == sorted(expected)


@given(st.floats(0, 1), st.floats(0, 1), st.floats(0.002, 0.3), st.floats(0, 2 * math.pi))
def test_a_packed_frame_keeps_its_place_size_and_angle(x, y, size, angle):
    (found,) = postings.unpack(postings.pack(np.array([[x, y, size, angle]], np.float32)))
    assert found[:2] == pytest.approx((x, y), abs=1 / 4000)
    assert found[2] == pytest.approx(size, rel=0.2)
    assert math.cos(found[3] - angle) > math.cos(math.radians(3))
