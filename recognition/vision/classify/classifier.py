"""A trained classifier, and what its training found out about it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from recognition.vision.classify.fisher import FisherEncoder
from recognition.vision.classify.pretrained import Discriminant, LearnedEncoder
from recognition.vision.classify.published import NaiveBayes, OneVsAll, OneVsOne
from recognition.vision.classify.ridge import Linear
from recognition.vision.classify.view import View
from recognition.vision.classify.words import WordEncoder
from recognition.vision.features.dense import Patches

Encoder = FisherEncoder | WordEncoder | LearnedEncoder
Rule = Linear | Discriminant | NaiveBayes | OneVsAll | OneVsOne


@dataclass(frozen=True, eq=False)
class Classifier:
    """`class_ids` names the columns of all scores, and includes the background class if there is one.

    A best score below `refusal` is "nothing" by the classifier's own rule; some rules never refuse.
    """

    class_ids: np.ndarray
    encoder: Encoder
    rule: Rule
    refusal: float | None

    def scores(self, view: View) -> np.ndarray:
        """(classes,): higher is likelier. These are not probabilities: calibrate them on `HeldOut`."""
        if self not in view.scores:
            view.scores[self] = self.scores_of([self.encoder.describe(view)])[0]
        return view.scores[self]

    def cells(self, view: View, side: int) -> list[tuple[Patches, ...]]:
        """Each of `side` × `side` cells, row by row, described as if it were a whole picture."""
        return list(zip(*(patches.split(side) for patches in self.encoder.describe(view)), strict=True))

    def scores_of(self, described: Sequence[Sequence[Patches]]) -> np.ndarray:
        """(n, classes) for n pictures or parts of pictures."""
        vectors = np.stack([self.encoder.encode(patches) for patches in described])
        if not isinstance(self.rule, NaiveBayes):
            vectors = self.encoder.normalize(vectors)
        return self.rule.scores(vectors).astype(np.float32)


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Scores of training images, (n, classes), from classifiers that had not seen them.

    `scores` left out the image's group. `unknown_scores` left out its whole class, and so stands for
    pictures of things that the collection lacks. `class_ids` is each image's true class.
    """

    image_ids: np.ndarray
    class_ids: np.ndarray
    scores: np.ndarray
    unknown_scores: np.ndarray
