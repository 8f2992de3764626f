"""A classifier as a stage."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from recognition.vision import persistence
from recognition.vision.classify.classifier import Classifier, HeldOut
from recognition.vision.corpus import Corpus, Progress
from recognition.vision.features.base import Extractor
from recognition.vision.retrieval.class_mapping import ClassMapping
from recognition.vision.retrieval.index_view import IndexView
from recognition.vision.settings import TrainingSettings
from recognition.vision.stages.base import Cues, Prior

if TYPE_CHECKING:
    from recognition.vision.cascade.evidence import Evidence

CLASSIFIER = "classifier"
COST = 10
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
    def of(cls, name: str, title: str, cost: float, classifier: Classifier, held_out: HeldOut) -> Self:
        known, unknown = held_out.scores.max(axis=1), held_out.unknown_scores.max(axis=1)
        level, spread = np.median(unknown), np.concatenate([known, unknown]).std()
        if len(classifier.class_ids) == 1:
            # Nothing stands in for unknown things, so the level is just under the class's lowest scores.
            level, spread = max(level, np.quantile(known, 0.05) - known.std()), known.std()
        return cls(name, title, cost, classifier, held_out, float(level), float(spread) or 1.0)

    @property
    def extractors(self) -> list[Extractor]:
        return []

    @property
    def priors(self) -> dict[str, Prior]:
        return {f"{self.name}.score": Prior(1.0, 2.0), f"{self.name}.gap": Prior(0.5, 2.0)}

    @property
    def facts(self) -> dict[str, Any]:
        return {}

    @classmethod
    def fit(cls, name: str, corpus: Corpus, settings: TrainingSettings, progress: Progress) -> Self | None:
        # It loads slowly, and only training needs it.
        from recognition.vision.classify.training import train_classifier

        surf = "surf" in settings.descriptors
        trained = train_classifier(corpus, settings.classifier, progress, settings.seed, surf)
        return cls.of(name, "Classifier", COST, *trained) if trained else None

    def index(self, corpus: Corpus, progress: Progress) -> None:
        return None

    def standard_score(self, scores: np.ndarray) -> np.ndarray:
        return np.maximum((scores - self.unknown_level) / self.spread, -CUE_RANGE)

    def class_mapping(self, index_view: IndexView) -> ClassMapping:
        learned = self.held_out.image_ids, self.held_out.class_ids
        return index_view.learned(self, lambda: ClassMapping.of(*learned, index_view))

    def cues(self, evidence: Evidence) -> Cues:
        """A class that the classifier never learned stands at the unknown level."""
        standard_score = self.standard_score(self._scores(evidence))
        cue = self.class_mapping(evidence.index_view).scores(
            self.classifier.class_ids, standard_score, missing=0
        )
        # The gap to the best class lets a classifier rank more sharply than it refuses.
        return {f"{self.name}.score": cue, f"{self.name}.gap": cue - cue[evidence.index_view.present].max()}

    def _scores(self, evidence: Evidence) -> np.ndarray:
        """Training images get their cross-validated scores, since the classifier has seen their labels."""
        for row in np.flatnonzero(self.held_out.image_ids == evidence.query.image_id):
            return (self.held_out.unknown_scores if evidence.as_unknown else self.held_out.scores)[row]
        return self.classifier.scores(evidence.query.view)

    def save(self, folder: Path) -> None:
        persistence.save(folder, self)

    @classmethod
    def load(cls, folder: Path) -> Self:
        stage: Self = persistence.load(folder, cls)
        return stage
