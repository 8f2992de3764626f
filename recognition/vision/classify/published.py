"""The bag-of-words paper's classifiers: naive Bayes, and SVMs with a linear or a χ² kernel."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from recognition.vision.classify.ridge import Linear
from recognition.vision.classify.settings import Method, Multiclass
from recognition.vision.corpus import Progress
from recognition.vision.kernel import kernel

SVM_COST = 10.0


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


@kernel
def chi2_kernel(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """K(x, y) = 1 − 2 Σ (x − y)² / (x + y), for each row of `left` and each of `right`."""
    result = np.empty((len(left), len(right)), np.float32)
    for i in range(len(left)):
        for j in range(len(right)):
            x, y, total = left[i], right[j], np.float32(0)
            for d in range(len(x)):
                total += (x[d] - y[d]) * (x[d] - y[d]) / (x[d] + y[d] + np.float32(1e-20))
            result[i, j] = 1 - 2 * total
    return result


def _similarities(left: np.ndarray, right: np.ndarray, chi2: bool) -> np.ndarray:
    return chi2_kernel(left, right) if chi2 else left @ right.T


@dataclass(frozen=True, eq=False)
class NaiveBayes:
    log_joint: Linear

    @classmethod
    def fit(cls, counts: np.ndarray, labels: np.ndarray) -> NaiveBayes:
        """Add-one smoothing, with each class's share of the images as its prior."""
        from sklearn.naive_bayes import MultinomialNB

        fitted = MultinomialNB(alpha=1).fit(counts, labels)
        return cls(Linear(fitted.feature_log_prob_, fitted.class_log_prior_))

    def scores(self, counts: np.ndarray) -> np.ndarray:
        """The log joint above its mean, per word: the published ranking, comparable between pictures."""
        joint = self.log_joint.scores(counts)
        return (joint - joint.mean(axis=1, keepdims=True)) / np.maximum(counts.sum(axis=1, keepdims=True), 1)


@dataclass(frozen=True, eq=False)
class OneVsAll:
    """χ² SVMs: `duals` weighs the kernel values of the `support` vectors."""

    support: np.ndarray
    duals: Linear

    def scores(self, vectors: np.ndarray) -> np.ndarray:
        return self.duals.scores(chi2_kernel(vectors, self.support))


@dataclass(frozen=True, eq=False)
class Duels:
    """An SVM for each pair of classes, in LIBSVM's layout: class i's support vectors begin at `starts[i]`."""

    duals: np.ndarray
    starts: np.ndarray
    offsets: np.ndarray

    def scores(self, similarities: np.ndarray) -> np.ndarray:
        """Each class's share of wins. Margins, worth less than one win, break ties."""
        return np.stack([self._wins(row) for row in similarities])

    def _wins(self, similarities: np.ndarray) -> np.ndarray:
        classes = len(self.starts)
        sums = np.add.reduceat(self.duals * similarities, self.starts, axis=1)
        first, second = np.triu_indices(classes, 1)
        margins = np.zeros((classes, classes))
        margins[first, second] = sums[second - 1, first] + sums[first, second] + self.offsets
        margins -= margins.T
        return ((margins > 0).sum(axis=1) + np.tanh(margins.mean(axis=1)) / 3) / (classes - 1)


@dataclass(frozen=True, eq=False)
class OneVsOne:
    support: np.ndarray
    duels: Duels
    chi2: bool

    def scores(self, vectors: np.ndarray) -> np.ndarray:
        return self.duels.scores(_similarities(vectors, self.support, self.chi2))


class PublishedLearner(Learner):
    """Computes the kernel of `vectors` only once."""

    def __init__(
        self, vectors: np.ndarray, labels: np.ndarray, method: Method, multiclass: Multiclass
    ) -> None:
        super().__init__(vectors, labels)
        self._multiclass = multiclass
        self._chi2 = method == "chi2_svm"
        self._gram = None if method == "naive_bayes" else _similarities(vectors, vectors, self._chi2)

    def model(self) -> NaiveBayes | Linear | OneVsAll | OneVsOne:
        if self._gram is None:
            return NaiveBayes.fit(self._vectors, self._labels)
        support, duals = self._svms(self._gram, self._labels)
        vectors = self._vectors[support]
        if isinstance(duals, Duels):
            return OneVsOne(vectors, duals, self._chi2)
        return OneVsAll(vectors, duals) if self._chi2 else Linear(duals.weights @ vectors, duals.offsets)

    def _scores_among(self, trained: np.ndarray, labels: np.ndarray, tested: np.ndarray) -> np.ndarray:
        if self._gram is None:
            return NaiveBayes.fit(self._vectors[trained], labels).scores(self._vectors[tested])
        support, duals = self._svms(self._gram[np.ix_(trained, trained)], labels)
        return duals.scores(self._gram[np.ix_(tested, trained[support])])

    def _svms(self, gram: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, Linear | Duels]:
        """The rows that are support vectors, and what turns their kernel values into scores."""
        from sklearn.svm import SVC

        gram, classes = gram.astype(np.float64), labels.max() + 1
        svm = SVC(C=SVM_COST, kernel="precomputed")
        if self._multiclass == "one_vs_one":
            svm.fit(gram, labels)
            sign = -1 if classes == 2 else 1  # scikit-learn turns LIBSVM's signs round for two classes.
            starts = np.cumsum(svm.n_support_) - svm.n_support_
            return svm.support_, Duels(sign * svm.dual_coef_, starts, sign * svm.intercept_)
        duals, offsets = np.zeros((classes, len(labels)), np.float32), np.zeros(classes, np.float32)
        for label in range(classes):
            svm.fit(gram, labels == label)
            duals[label, svm.support_], offsets[label] = svm.dual_coef_[0], svm.intercept_[0]
        support = np.flatnonzero(duals.any(axis=0))
        return support, Linear(duals[:, support], offsets)
