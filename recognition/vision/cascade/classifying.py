"""A classifier as a stage of the cascade."""

from dataclasses import dataclass

import numpy as np

from recognition.vision.classify.classifier import Classifier, HeldOut

CUE_RANGE = 6.0


@dataclass(frozen=True, eq=False)
class ClassifierStage:
    """Scores are measured from `unknown_level`, the best that an unknown thing usually gets, in `spread`s."""

    name: str
    title: str
    cost: float
    classifier: Classifier
    held_out: HeldOut
    unknown_level: float
    spread: float

    @classmethod
    def of(
        cls, name: str, title: str, cost: float, classifier: Classifier, held_out: HeldOut
    ) -> "ClassifierStage":
        known, unknown = held_out.scores.max(axis=1), held_out.unknown_scores.max(axis=1)
        level, spread = np.median(unknown), np.concatenate([known, unknown]).std()
        if len(classifier.class_ids) == 1:
            # Nothing stands in for unknown things, so the bar goes just under the class's own weakest.
            level, spread = max(level, np.quantile(known, 0.05) - known.std()), known.std()
        return cls(name, title, cost, classifier, held_out, float(level), float(spread) or 1.0)

    def cue(self, scores: np.ndarray, class_ids: np.ndarray) -> np.ndarray:
        """For each of `class_ids`. A class that the classifier never learned stands at the unknown level."""
        modelled = self.classifier.class_ids
        columns = np.searchsorted(modelled, class_ids).clip(max=len(modelled) - 1)
        standing = np.maximum((scores - self.unknown_level) / self.spread, -CUE_RANGE)
        return np.where(modelled[columns] == class_ids, standing[columns], 0)
