"""The default scoring: class TF-IDF, with each stored feature counted by how close its signature is."""

import numpy as np

from recognition.vision.kernel import kernel
from recognition.vision.retrieval.postings import MAX_DISTANCE, Hits

WEIGHTS = np.exp(-np.square(np.arange(MAX_DISTANCE + 1) / 14)).astype(np.float32)


def class_scores(hits: Hits, owners: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Σ best weight · d/m · ln(D/D_j) / √D_j. `owners` gives each row's class or -1; `sizes` is D_j."""
    votes = _vote(hits.feature, owners[hits.row], hits.distance, len(sizes), False)
    present = np.maximum(sizes, 1)
    rarity = np.log(sizes.sum() / present) if np.count_nonzero(sizes) > 1 else 1
    return votes * rarity / np.sqrt(present)


def image_scores(hits: Hits, owners: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Σ best weight · √(the image's share of the feature's weight) / √(the image's features)."""
    rows = np.where(owners[hits.row] >= 0, hits.row, np.int32(-1))
    return _vote(hits.feature, rows, hits.distance, len(counts), True) / np.sqrt(np.maximum(counts, 1))


@kernel
def _vote(feature: np.ndarray, voted: np.ndarray, distance: np.ndarray, size: int, root: bool) -> np.ndarray:
    votes = np.zeros(size)
    sums, bests = np.zeros(size, np.float32), np.zeros(size, np.float32)
    start, total = 0, 0.0
    for n in range(len(feature)):
        if voted[n] >= 0:
            weight = WEIGHTS[distance[n]]
            sums[voted[n]] += weight
            bests[voted[n]] = max(bests[voted[n]], weight)
            total += weight
        if n + 1 < len(feature) and feature[n + 1] == feature[n]:
            continue
        for j in voted[start : n + 1]:
            if j >= 0 and sums[j] > 0:
                share = sums[j] / total
                votes[j] += bests[j] * (np.sqrt(share) if root else share)
                sums[j] = bests[j] = 0
        start, total = n + 1, 0.0
    return votes
