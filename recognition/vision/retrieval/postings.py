"""The inverted file: for each leaf, the stored features in it. Postings name images, never classes."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from tempfile import SpooledTemporaryFile
from typing import IO, Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import intrinsic

from recognition.vision.features.base import Features
from recognition.vision.kernel import kernel
from recognition.vision.retrieval.vocabulary import Vocabulary, Words

MAX_DISTANCE = 24
UNSORTED = np.dtype([("leaf", np.int32), ("frame", np.uint32), ("signature", np.uint64)])
UNSORTED_BYTES_IN_MEMORY = 128 << 20
POSITIONS = 1 << 11
ANGLES = 1 << 6
SIZES = 1 << 4
SMALLEST_SIZE = 1 / 512
SIZES_PER_OCTAVE = 2


class Hits(NamedTuple):
    """Pairs of a query feature and a stored one with a close signature, ordered by query feature."""

    feature: np.ndarray
    row: np.ndarray
    distance: np.ndarray
    frame: np.ndarray

    def take(self, which: np.ndarray) -> Hits:
        return Hits(*(column[which] for column in self))

    @classmethod
    def merged(cls, parts: Sequence[Hits]) -> Hits:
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
    def build(cls, vocabulary: Vocabulary, images: Iterable[Features], with_frames: bool) -> Postings:
        starts, counts = np.zeros(vocabulary.tree.leaves + 1, np.int64), []
        # Unsorted postings wait on disk, so that a large index is not in memory twice.
        with SpooledTemporaryFile(UNSORTED_BYTES_IN_MEMORY) as unsorted:
            for features in images:
                encoded = np.zeros(len(features), UNSORTED)
                encoded["leaf"], encoded["signature"] = map(np.ravel, vocabulary.words(features.descriptors))
                if with_frames:
                    encoded["frame"] = pack(features.frames)
                np.add.at(starts, encoded["leaf"] + 1, 1)
                counts.append(len(encoded))
                unsorted.write(encoded.tobytes())
            np.cumsum(starts, out=starts)
            postings = cls(
                starts,
                rows=np.empty(starts[-1], np.uint16 if len(counts) <= 1 << 16 else np.uint32),
                signatures=np.empty(starts[-1], np.uint64),
                frames=np.empty(starts[-1], np.uint32) if with_frames else None,
                counts=np.array(counts, np.int32),
            )
            unsorted.seek(0)
            postings._fill(unsorted)
        return postings

    def _fill(self, unsorted: IO[bytes]) -> None:
        free = self.starts[:-1].copy()
        for row, count in enumerate(self.counts.tolist()):
            encoded = np.frombuffer(unsorted.read(count * UNSORTED.itemsize), UNSORTED)
            places = _claim(free, encoded["leaf"].copy())
            self.rows[places], self.signatures[places] = row, encoded["signature"]
            if self.frames is not None:
                self.frames[places] = encoded["frame"]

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


def pack(frames: np.ndarray) -> np.ndarray:
    """(n,) uint32 from the (n, 4) frames of `Features`."""
    x, y = np.clip(frames[:, :2].T * POSITIONS, 0, POSITIONS - 1).astype(np.uint32)
    octaves = np.log2(frames[:, 2] / SMALLEST_SIZE)
    size = np.clip(np.rint(octaves * SIZES_PER_OCTAVE), 0, SIZES - 1).astype(np.uint32)
    angle = (np.rint(frames[:, 3] * (ANGLES / math.tau)) % ANGLES).astype(np.uint32)
    return ((x * POSITIONS + y) * SIZES + size) * ANGLES + angle


@kernel
def unpack(codes: np.ndarray) -> np.ndarray:
    frames = np.empty((len(codes), 4), np.float32)
    for n, code in enumerate(codes):
        rest, angle = divmod(code, ANGLES)
        rest, size = divmod(rest, SIZES)
        x, y = divmod(rest, POSITIONS)
        frames[n, 0], frames[n, 1] = (x + 0.5) / POSITIONS, (y + 0.5) / POSITIONS
        frames[n, 2] = SMALLEST_SIZE * 2 ** (size / SIZES_PER_OCTAVE)
        frames[n, 3] = angle * (math.tau / ANGLES)
    return frames


def pairs_in(row: int, hits: Sequence[Hits], frames: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The stored frames and the query's, closest signatures first. Each descriptor has hits and frames."""
    chosen = tuple((each.row == row).nonzero()[0] for each in hits)
    codes, query_frames = _by_distance(tuple(hits), chosen, tuple(frames))
    return unpack(codes), query_frames


@kernel
def _by_distance(
    hits: tuple[Hits, ...], chosen: tuple[np.ndarray, ...], frames: tuple[np.ndarray, ...]
) -> tuple[np.ndarray, np.ndarray]:
    """A counting sort, since distances are few."""
    free = np.zeros(MAX_DISTANCE + 2, np.int64)
    for kind in range(len(hits)):
        for n in chosen[kind]:
            free[hits[kind].distance[n] + 1] += 1
    for distance in range(MAX_DISTANCE + 1):
        free[distance + 1] += free[distance]
    codes, query_frames = np.empty(free[-1], np.uint32), np.empty((free[-1], 4), np.float32)
    for kind in range(len(hits)):
        features, _, distances, stored = hits[kind]
        for n in chosen[kind]:
            place = free[distances[n]]
            free[distances[n]] += 1
            codes[place] = stored[n]
            for d in range(4):
                query_frames[place, d] = frames[kind][features[n], d]
    return codes, query_frames
