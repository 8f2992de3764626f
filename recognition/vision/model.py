"""A trained model: an immutable folder of arrays, mapped into memory so that processes share it."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np

from recognition.vision import manifest, persistence, released
from recognition.vision.cascade.fusion import Cascade
from recognition.vision.corpus import Corpus
from recognition.vision.features.base import Extractor
from recognition.vision.localize.patches.detector import PatchDetector
from recognition.vision.localize.templates.detector import Detector
from recognition.vision.retrieval.segment import IMAGE_EXTRACTORS, Segment
from recognition.vision.settings import TrainingSettings
from recognition.vision.stages.base import Stage, only
from recognition.vision.stages.classifier import CLASSIFIER, ClassifierStage
from recognition.vision.stages.registry import stage_type
from recognition.vision.stages.tree import TreeStage

CASCADE, DETECTOR = "cascade", "detector"


@dataclass(frozen=True, eq=False)
class Model:
    settings: TrainingSettings
    stages: list[Stage]
    cascade: Cascade
    segment: Segment
    detector: PatchDetector | Detector | None

    @classmethod
    def load(cls, folder: Path) -> Model:
        content = manifest.read(folder)
        if content["format"] == 1:
            stages, cascade = released.load(folder, folder / CASCADE)
        else:
            cascade = load_cascade(folder)
            stages = [load_stage(folder, name) for name in cascade.steps]
        has_detector = (folder / DETECTOR).exists()
        detector = persistence.load(folder / DETECTOR, PatchDetector, Detector) if has_detector else None
        settings = TrainingSettings(**content["settings"])
        return cls(settings, stages, cascade, Segment.map(folder, cascade.steps), detector)

    @property
    def image_ids(self) -> np.ndarray:
        return self.segment.images.ids

    @property
    def trees(self) -> list[TreeStage]:
        return only(TreeStage, self.stages)

    @property
    def classifier(self) -> ClassifierStage | None:
        """The one on our own features, which can also classify parts of a picture."""
        return next((each for each in only(ClassifierStage, self.stages) if each.name == CLASSIFIER), None)

    @property
    def summary(self) -> dict[str, Any]:
        return {**self.cascade.summary, "detector": self.detector is not None}

    def usable_stages(self, unavailable: Collection[str] = ()) -> list[Stage]:
        """Up to the first that is `unavailable`. Each step of the cascade is calibrated to be its last."""
        return list(takewhile(lambda stage: stage.name not in unavailable, self.stages))

    def extractors(self, unavailable: Collection[str] = ()) -> list[Extractor]:
        """What `index` reads of each image."""
        stages = self.usable_stages(unavailable)
        return [*IMAGE_EXTRACTORS, *(extractor for stage in stages for extractor in stage.extractors)]

    def index(self, corpus: Corpus, unavailable: Collection[str] = ()) -> Segment:
        """For images added since training."""
        return Segment.of(corpus, self.usable_stages(unavailable))

    def indexes_lacking_in(self, segment: Segment) -> set[str]:
        """Those of networks that were unavailable when it was built."""
        return self.segment.indexes.keys() - segment.indexes.keys()


def load_cascade(folder: Path) -> Cascade:
    cascade: Cascade = persistence.load(folder / CASCADE, Cascade)
    return cascade


def load_stage(folder: Path, name: str) -> Stage:
    return stage_type(name).load(folder / name)
