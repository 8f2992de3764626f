"""The stored embeddings under today's labels, in a space that plays down what varies within a class.

This is linear discriminant analysis, scored by cosine. It is worked out again whenever labels change, so
a new photo or label shows in the next search. What a new photo shares with its class is kept, and what it
does not, such as the shop around the product, stops counting for every class.
"""

from dataclasses import dataclass

import numpy as np

from recognition.vision.classify.vectors import Projection, unit
from recognition.vision.features.base import ZERO, signed_bytes
from recognition.vision.ranking import best_first
from recognition.vision.retrieval.index_view import MASKED, IndexView
from recognition.vision.retrieval.vectors import Vectors, sums_by_owner

# Added to each variance within classes, as a share of their mean.
SHRINKAGE = 1.0
# More is added for few images: as much as twenty would show, each at the usual squared distance of 0.15.
USUAL_SCATTER = 20 * 0.15
SYNTHETIC_WEIGHT = 1 / 3
# The mean of few subjects is largely the subjects themselves, so less of it is taken away.
SUBJECTS_FOR_HALF_THE_MEAN = 2
MAX_SCATTER_ROWS = 6000
BATCH = 4096
TOP_SUBJECTS, RIDGE = 24, 0.1


@dataclass(frozen=True, eq=False)
class Gallery:
    """`whitened` has a vector for each row of the index view, masked or not."""

    whitening: Projection
    whitened: Vectors

    @classmethod
    def of(cls, index_view: IndexView, name: str, synthetic: np.ndarray) -> Gallery:
        """`synthetic` is (n, d): how synthetic scenes of one thing differ from their mean."""
        stored = np.concatenate([index.values for index in index_view.indexes(name)])
        whitening = _whitening(stored, index_view.training_owners, synthetic)
        batches = (_floats(stored[at : at + BATCH]) for at in range(0, len(stored), BATCH))
        return cls(whitening, Vectors(np.concatenate([signed_bytes(whitening(each)) for each in batches])))

    def cosines(self, vector: np.ndarray, index_view: IndexView) -> tuple[np.ndarray, np.ndarray]:
        """With each row, and with the mean of each subject's rows."""
        by_row, rows = self.whitened.cosines(self.whitening(vector)), index_view.live_rows
        lengths = index_view.derived(
            self, lambda: self.whitened.lengths_of_sums(index_view.owners, index_view.subjects)
        )
        return by_row, np.bincount(index_view.owners[rows], by_row[rows], index_view.subjects) / lengths

    def contrasts(self, centre: np.ndarray, index_view: IndexView) -> tuple[np.ndarray, np.ndarray]:
        """Two measures that discount what the leading subjects share, given the cosines with their centres.

        One is each subject's part in a ridge regression of the query on those centres. The other, for the
        leader alone, is how far the query lies from halfway to the runner-up (0) towards the leader (1).
        """
        present = np.flatnonzero(index_view.present)
        leaders = present[best_first(centre[present], TOP_SUBJECTS)]
        centres = unit(self.whitened.sums(index_view.owners, index_view.subjects, leaders))
        alike, (part, side) = centres @ centres.T, np.zeros((2, index_view.subjects))
        part[leaders] = np.linalg.solve(alike + RIDGE * np.eye(len(leaders)), centre[leaders])
        if len(leaders) > 1:
            side[leaders[0]] = min(
                (centre[leaders[0]] - centre[leaders[1]]) / (1 + RIDGE / 2 - alike[0, 1]), 1
            )
        return part, side


def _floats(stored: np.ndarray) -> np.ndarray:
    return unit(stored - np.float32(ZERO))


def _whitening(stored: np.ndarray, owners: np.ndarray, synthetic: np.ndarray) -> Projection:
    rows = np.flatnonzero(owners != MASKED)
    if len(rows) > MAX_SCATTER_ROWS:
        # Runs of one subject's rows, evenly spread, so that small classes stay whole.
        rows = rows[np.argsort(owners[rows], kind="stable")]
        rows = rows[np.arange(len(rows)) // 20 % -(-len(rows) // MAX_SCATTER_ROWS) == 0]
    _, labels, counts = np.unique(owners[rows], return_inverse=True, return_counts=True)
    means = sums_by_owner(stored[rows], labels.astype(np.int32), len(counts)) / counts[:, None].astype(
        np.float32
    )
    shared = counts[labels] > 1
    residuals = np.concatenate(
        [_floats(stored[rows[shared]]) - means[labels[shared]], synthetic * SYNTHETIC_WEIGHT**0.5]
    )
    scatter = (residuals.T @ residuals).astype(np.float64)
    scatter += SHRINKAGE * (scatter.trace() + USUAL_SCATTER) / len(scatter) * np.eye(len(scatter))
    axes = np.linalg.inv(np.linalg.cholesky(scatter)).T.astype(np.float32)
    return Projection(means.sum(axis=0) / np.float32(len(means) + SUBJECTS_FOR_HALF_THE_MEAN), axes)
