"""A trained model: an immutable folder of arrays, mapped into memory so that processes share it."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from recognition.vision import manifest, persistence
from recognition.vision.cascade.classifying import ClassifierStage
from recognition.vision.cascade.evidence import AnyStage
from recognition.vision.cascade.fusion import Cascade
from recognition.vision.classify.classifier import Classifier
from recognition.vision.classify.view import View
from recognition.vision.corpus import Corpus
from recognition.vision.errors import ModelError
from recognition.vision.features.base import Extractor
from recognition.vision.features.registry import descriptors
from recognition.vision.localize import second_opinion
from recognition.vision.localize.detector import Detections, Detector
from recognition.vision.retrieval.segment import IMAGE_EXTRACTORS, Segment
from recognition.vision.retrieval.stage import Stage
from recognition.vision.retrieval.vocabulary import Vocabulary
from recognition.vision.settings import TrainingSettings

__all__ = ["Model", "ModelError", "Segment"]

EXTRACTOR, VOCABULARY, CASCADE, DETECTOR = "extractor", "vocabulary", "cascade", "detector"
CLASSIFIER, JUDGE = "classifier", f"{DETECTOR}/judge"


@dataclass(frozen=True, eq=False)
class Model:
    settings: TrainingSettings
    stages: list[AnyStage]
    cascade: Cascade
    segment: Segment
    detector: Detector | None
    judge: ClassifierStage | None

    @classmethod
    def load(cls, folder: Path) -> "Model":
        content = manifest.read(folder)
        cascade = load_cascade(folder)
        stages = [load_stage(folder, name) for name in cascade.weighings]
        detector = persistence.load(folder / DETECTOR, Detector) if (folder / DETECTOR).exists() else None
        judge = persistence.load(folder / JUDGE, ClassifierStage) if (folder / JUDGE).exists() else None
        settings = TrainingSettings(**content["settings"])
        return cls(settings, stages, cascade, load_segment(folder, stages), detector, judge)

    @property
    def image_ids(self) -> np.ndarray:
        return self.segment.images.ids

    @property
    def extractors(self) -> list[Extractor]:
        """What `index` reads of each image."""
        return [*IMAGE_EXTRACTORS, *(stage.extractor for stage in trees_of(self.stages))]

    @property
    def classifier(self) -> Classifier | None:
        """The one on our own features, which can also classify parts of a picture."""
        found = (stage for stage in self.stages if isinstance(stage, ClassifierStage))
        return next((stage.classifier for stage in found if stage.name == CLASSIFIER), None)

    @property
    def summary(self) -> dict[str, Any]:
        return {**self.cascade.summary, "detector": self.detector is not None}

    def detect(self, view: View) -> Detections:
        assert self.detector and self.classifier
        if self.judge:
            return second_opinion.detect(self.detector, view.picture, self.judge)
        return self.detector.detect(view, self.classifier)

    def index(self, corpus: Corpus) -> Segment:
        """For images added since training."""
        return Segment.of(corpus, trees_of(self.stages))


def load_cascade(folder: Path) -> Cascade:
    cascade: Cascade = persistence.load(folder / CASCADE, Cascade)
    return cascade


def load_stage(folder: Path, name: str) -> AnyStage:
    if name not in descriptors():
        stage: ClassifierStage = persistence.load(folder / name, ClassifierStage)
        return stage
    # The extractor's settings are stored, so the model outlives a change of the defaults.
    extractor = persistence.load(folder / name / EXTRACTOR, type(descriptors()[name]))
    whole = extractor.layout == "whole"
    return Stage(extractor, None if whole else persistence.load(folder / name / VOCABULARY, Vocabulary))


def save_stage(folder: Path, stage: Stage) -> None:
    persistence.save(folder / stage.name / EXTRACTOR, stage.extractor)
    if stage.vocabulary:
        persistence.save(folder / stage.name / VOCABULARY, stage.vocabulary)


def load_segment(folder: Path, stages: Iterable[AnyStage]) -> Segment:
    return Segment.map(folder, [stage.name for stage in trees_of(stages)])


def trees_of(stages: Iterable[AnyStage]) -> list[Stage]:
    return [stage for stage in stages if isinstance(stage, Stage)]
