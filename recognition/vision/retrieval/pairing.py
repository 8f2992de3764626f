"""Gathers the tentative pairs of points between a query and one stored image."""

from collections.abc import Sequence

import numpy as np

from recognition.vision.kernel import kernel
from recognition.vision.retrieval.frames import unpack
from recognition.vision.retrieval.postings import MAX_DISTANCE, Hits


def pairs_in(row: int, hits: Sequence[Hits], frames: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The stored frames and the query's, closest signatures first. Each descriptor has hits and frames."""
    chosen = tuple((each.row == row).nonzero()[0] for each in hits)
    codes, asked = _by_distance(tuple(hits), chosen, tuple(frames))
    return unpack(codes), asked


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
    codes, asked = np.empty(free[-1], np.uint32), np.empty((free[-1], 4), np.float32)
    for kind in range(len(hits)):
        features, _, distances, stored = hits[kind]
        for n in chosen[kind]:
            place = free[distances[n]]
            free[distances[n]] += 1
            codes[place] = stored[n]
            for d in range(4):
                asked[place, d] = frames[kind][features[n], d]
    return codes, asked
