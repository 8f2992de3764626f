"""Linear discriminant analysis, scored by cosine. It suits a network's vectors better than ridge does."""

from dataclasses import dataclass

import numpy as np

from recognition.vision.classify.folds import Learner
from recognition.vision.classify.vectors import Projection, unit

# Added to each variance within classes, as a share of their mean.
SHRINKAGE = 0.5


@dataclass(frozen=True, eq=False)
class Discriminant:
    """`whitening` evens out what varies within classes. `centres` is (classes, d), whitened, of length 1."""

    whitening: Projection
    centres: np.ndarray

    @classmethod
    def fit(cls, vectors: np.ndarray, labels: np.ndarray) -> "Discriminant":
        """Every label from 0 to the highest must occur."""
        means = np.stack([vectors[labels == label].mean(axis=0) for label in range(labels.max() + 1)])
        residuals = vectors - means[labels]
        variances, axes = np.linalg.eigh(residuals.T @ residuals / len(vectors))
        scales = np.sqrt(variances.clip(0) + SHRINKAGE * variances.mean() + 1e-9)
        whitening = Projection(means.mean(axis=0), axes / scales)
        return cls(whitening, unit(whitening(means)))

    def scores(self, vectors: np.ndarray) -> np.ndarray:
        return unit(self.whitening(vectors)) @ self.centres.T


class DiscriminantLearner(Learner):
    folds = 10

    def model(self) -> Discriminant:
        return Discriminant.fit(self._vectors, self._labels)

    def _scores_among(self, trained: np.ndarray, labels: np.ndarray, tested: np.ndarray) -> np.ndarray:
        return Discriminant.fit(self._vectors[trained], labels).scores(self._vectors[tested])
