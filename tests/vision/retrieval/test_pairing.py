import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from recognition.vision.retrieval.postings import MAX_DISTANCE, Hits, pairs_in, unpack


@given(st.lists(st.integers(0, 200), min_size=1, max_size=2), st.integers(0, 1000))
def test_the_pairs_are_those_of_a_plain_stable_sort(counts, seed):
    rng = np.random.default_rng(seed)
    columns = [(9, np.int32), (3, np.int32), (MAX_DISTANCE + 1, np.uint8), (2**32, np.uint32)]
    hits = [Hits(*(rng.integers(top, size=count, dtype=kind) for top, kind in columns)) for count in counts]
    frames = [rng.random((9, 4), np.float32) for _ in counts]
    plain = [
        (distance, code, own[feature].tolist())
        for each, own in zip(hits, frames, strict=True)
        for feature, row, distance, code in zip(*each, strict=True)
        if row == 1
    ]
    plain.sort(key=lambda pair: pair[0])
    stored, asked = pairs_in(1, hits, frames)
    assert asked.tolist() == [pair[2] for pair in plain]
    assert stored.tolist() == unpack(np.array([pair[1] for pair in plain], np.uint32)).tolist()
