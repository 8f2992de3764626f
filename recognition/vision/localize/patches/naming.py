"""Names a box from SigLIP 2's embedding of its crop, which tells a nine from a ten as patches cannot."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from recognition.vision.classify.ridge import Linear, Ridge
from recognition.vision.classify.vectors import unit

SHARPNESS = 10.0
# The mean of few classes is largely the classes themselves, so less of it is taken away.
CLASSES_FOR_HALF_THE_MEAN = 1
USUAL_COSINE = 0.85
MAX_LIKENESS = 0.03


class Naming(NamedTuple):
    """`share` is the probability of `label` if the crop shows any of the classes.

    `score` is about 1 for a typical member and 0 for another thing. `likeness` is the cosine with the class's
    nearest crop, less that which its members usually have.
    """

    label: int
    share: float
    score: float
    likeness: float


@dataclass(frozen=True, eq=False)
class CropClassifier:
    """Ridge regression. `vectors` are the classes' crops, and `levels` each class's usual nearest cosine."""

    mean: np.ndarray
    rule: Linear
    vectors: np.ndarray
    labels: np.ndarray
    levels: np.ndarray

    @classmethod
    def fit(cls, vectors: np.ndarray, labels: np.ndarray, groups: np.ndarray) -> CropClassifier:
        """A label of -1 is something else."""
        classes = int(labels.max()) + 1
        mean = vectors.mean(axis=0) * np.float32(classes / (classes + CLASSES_FOR_HALF_THE_MEAN))
        rule = Ridge(unit(vectors - mean), labels, classes).model()
        levels = [_usual_cosine(vectors[labels == each], groups[labels == each]) for each in range(classes)]
        return cls(mean, rule, vectors[labels >= 0].astype(np.float16), labels[labels >= 0], np.array(levels))

    def __call__(self, vector: np.ndarray) -> Naming:
        scores = self.rule.scores(unit(vector - self.mean))
        label = int(scores.argmax())
        likeness = (self.vectors[self.labels == label] @ vector).max() - self.levels[label]
        # Look-alikes share their score, which is no sign of an unknown thing.
        score = np.sort(np.append(scores, 0))[-2:].sum()
        share = softmax(SHARPNESS * scores)[label]
        return Naming(label, float(share), min(float(score), 1), min(float(likeness), MAX_LIKENESS))


def _usual_cosine(vectors: np.ndarray, groups: np.ndarray) -> float:
    nearest = np.where(groups[:, None] == groups, -1, vectors @ vectors.T).max(axis=1)
    return float(np.median(nearest)) if nearest.min() > -1 else USUAL_COSINE
