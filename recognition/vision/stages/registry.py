"""Which kind of stage each name stands for."""

from recognition.vision.features.base import Layout
from recognition.vision.features.palette import PALETTE
from recognition.vision.features.registry import descriptors
from recognition.vision.settings import TrainingSettings
from recognition.vision.stages.base import Stage
from recognition.vision.stages.classifier import CLASSIFIER, ClassifierStage
from recognition.vision.stages.embedding import EmbeddingStage, PaletteStage
from recognition.vision.stages.tree import KeypointStage, TreeStage

BY_LAYOUT: dict[Layout, type[Stage]] = {
    "keypoints": KeypointStage,
    "grid": TreeStage,
    "whole": EmbeddingStage,
}
OTHERS: dict[str, type[Stage]] = {CLASSIFIER: ClassifierStage, PALETTE.name: PaletteStage}


def stage_type(name: str) -> type[Stage]:
    return OTHERS.get(name) or BY_LAYOUT[descriptors()[name].layout]


def stage_names(settings: TrainingSettings) -> list[str]:
    return [*(extractor.name for extractor in settings.candidate_extractors), CLASSIFIER]
