"""Cross-validation by folds, for the classifiers that have no closed form for it."""

from abc import ABC, abstractmethod

import numpy as np

from recognition.vision.corpus import Progress


class Learner(ABC):
    """Trains one kind of classifier on any rows of `vectors`."""

    folds = 4

    def __init__(self, vectors: np.ndarray, labels: np.ndarray) -> None:
        self._vectors, self._labels = vectors, labels

    @abstractmethod
    def _scores_among(self, trained: np.ndarray, labels: np.ndarray, tested: np.ndarray) -> np.ndarray:
        """`labels` numbers the classes of the `trained` rows from 0. There are at least two."""

    def scores(self, trained: np.ndarray, tested: np.ndarray) -> np.ndarray:
        """(tested, classes), from a classifier of the `trained` rows. Classes that it never saw come last."""
        seen, labels = np.unique(self._labels[trained], return_inverse=True)
        known = (
            self._scores_among(trained, labels, tested)
            if len(seen) > 1
            else np.ones((len(tested), len(seen)))
        )
        last = known.min(axis=1, keepdims=True, initial=0) - 1e-3
        scores = np.repeat(last, self._labels.max() + 1, axis=1)
        scores[:, seen] = known
        return scores

    def held_out(self, groups: np.ndarray, progress: Progress) -> tuple[np.ndarray, np.ndarray]:
        """Every row's scores with its group left out, and with its whole class left out."""
        labels, group_folds = self._labels, folds_by_group(self._labels, groups, self.folds)
        scores, unknown_scores = np.zeros((2, len(labels), labels.max() + 1), np.float32)
        for fold in range(self.folds):
            progress(fold / self.folds)
            for result, tested in (
                (scores, group_folds == fold),
                (unknown_scores, labels % self.folds == fold),
            ):
                trained = ~np.isin(groups, groups[tested])
                if tested.any():
                    result[tested] = self.scores(np.flatnonzero(trained), np.flatnonzero(tested))
        return scores, unknown_scores


def folds_by_group(labels: np.ndarray, groups: np.ndarray, count: int) -> np.ndarray:
    """Each row's fold. A group stays whole, and a class's groups are dealt round the folds."""
    _, first, group_of_row = np.unique(groups, return_index=True, return_inverse=True)
    folds = np.empty(len(first), np.int64)
    folds[np.lexsort((first, labels[first]))] = np.arange(len(first)) % count
    return folds[group_of_row]
