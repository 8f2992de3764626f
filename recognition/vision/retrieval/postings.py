"""The inverted file: for each leaf, the stored features in it. Postings name images, never classes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import intrinsic

from recognition.vision.features.base import Features
from recognition.vision.kernel import kernel
from recognition.vision.retrieval import frames
from recognition.vision.retrieval.vocabulary import Vocabulary, Words

MAX_DISTANCE = 24


class Hits(NamedTuple):
    """Pairs of a query feature and a stored one with a close signature, ordered by query feature."""

    feature: np.ndarray
    row: np.ndarray
    distance: np.ndarray
    frame: np.ndarray

    def take(self, which: np.ndarray) -> "Hits":
        return Hits(*(column[which] for column in self))

    @classmethod
    def merged(cls, parts: Sequence["Hits"]) -> "Hits":
        if len(parts) == 1:
            return parts[0]
        joined = cls(*map(np.concatenate, zip(*parts, strict=True)))
        return joined.take(np.argsort(joined.feature, kind="stable"))


@dataclass(frozen=True, eq=False)
class Postings:
    """Leaf i's postings are `starts[i]` up to `starts[i + 1]`. `counts` has each image's number of them."""

    starts: np.ndarray
    rows: np.ndarray
    signatures: np.ndarray
    frames: np.ndarray | None
    counts: np.ndarray

    @classmethod
    def build(cls, vocabulary: Vocabulary, images: Iterable[Features], with_frames: bool) -> "Postings":
        encoded = []
        starts = np.zeros(vocabulary.tree.leaves + 1, np.int64)
        for features in images:
            leaves, signatures = (column.ravel() for column in vocabulary.words(features.descriptors))
            np.add.at(starts, leaves + 1, 1)
            encoded.append((leaves, signatures, frames.pack(features.frames) if with_frames else None))
        np.cumsum(starts, out=starts)
        postings = cls(
            starts,
            rows=np.empty(starts[-1], np.uint16 if len(encoded) <= 1 << 16 else np.uint32),
            signatures=np.empty(starts[-1], np.uint64),
            frames=np.empty(starts[-1], np.uint32) if with_frames else None,
            counts=np.array([len(leaves) for leaves, _, _ in encoded], np.int32),
        )
        free = starts[:-1].copy()
        for row, (leaves, signatures, codes) in enumerate(encoded):
            places = _claim(free, leaves)
            postings.rows[places], postings.signatures[places] = row, signatures
            if postings.frames is not None:
                postings.frames[places] = codes
        return postings

    def words_of(self, row: int) -> Words:
        """Reads one image's words back, by a pass over all postings."""
        places = np.flatnonzero(self.rows == row)
        leaves = np.searchsorted(self.starts, places, side="right") - 1
        return Words(leaves.astype(np.int32).reshape(-1, 1), self.signatures[places].reshape(-1, 1))

    def hits(self, words: Words, first_row: int = 0) -> Hits:
        feature, posting, distance = _close_pairs(
            words.leaves, words.signatures, self.starts, self.signatures
        )
        codes = np.zeros(len(posting), np.uint32) if self.frames is None else self.frames[posting]
        return Hits(feature, self.rows[posting].astype(np.int32) + np.int32(first_row), distance, codes)


@kernel
def _claim(free: np.ndarray, leaves: np.ndarray) -> np.ndarray:
    places = np.empty(len(leaves), np.int64)
    for n, leaf in enumerate(leaves):
        places[n] = free[leaf]
        free[leaf] += 1
    return places


def _population_count(context: Any, bits: Any) -> Any:
    return types.uint64(types.uint64), lambda context, builder, signature, values: builder.ctpop(values[0])


_count_bits: Any = intrinsic(_population_count)


@kernel
def _close_pairs(
    leaves: np.ndarray, signatures: np.ndarray, starts: np.ndarray, stored: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    # Room for every visited posting costs nothing: pages that are never written are never mapped.
    room = 1
    for leaf in leaves.ravel():
        if leaf >= 0:
            room += starts[leaf + 1] - starts[leaf]
    feature, posting, distance = np.empty(room, np.int32), np.empty(room, np.int64), np.empty(room, np.uint8)
    count = np.uint64(0)
    for n in range(leaves.shape[0]):
        first = count
        for probe in range(leaves.shape[1]):
            leaf, signature = leaves[n, probe], signatures[n, probe]
            if leaf < 0:
                break
            for place in range(np.uint64(starts[leaf]), np.uint64(starts[leaf + 1])):
                bits = _count_bits(signature ^ stored[place])
                posting[count], distance[count] = place, bits
                count += np.uint64(bits <= MAX_DISTANCE)
        feature[first:count] = n
    return feature[:count].copy(), posting[:count].copy(), distance[:count].copy()
