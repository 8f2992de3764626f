"""Linear discriminant analysis, scored by cosine. Format 1 models have it as a rule on DINOv2's vectors."""

from dataclasses import dataclass

import numpy as np

from recognition.vision.classify.vectors import Projection, unit


@dataclass(frozen=True, eq=False)
class Discriminant:
    """`whitening` evens out what varies within classes. `centres` is (classes, d), whitened, of length 1."""

    whitening: Projection
    centres: np.ndarray

    def scores(self, vectors: np.ndarray) -> np.ndarray:
        return unit(self.whitening(vectors)) @ self.centres.T
