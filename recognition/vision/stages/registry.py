"""Which kind of stage each name stands for."""

from recognition.vision.features.base import Layout
from recognition.vision.features.registry import descriptors
from recognition.vision.settings import TrainingSettings
from recognition.vision.stages.base import Stage
from recognition.vision.stages.classifier import CLASSIFIER, ClassifierStage
from recognition.vision.stages.network import NetworkStage
from recognition.vision.stages.tree import KeypointStage, TreeStage

BY_LAYOUT: dict[Layout, type[Stage]] = {"keypoints": KeypointStage, "grid": TreeStage, "whole": NetworkStage}


def stage_type(name: str) -> type[Stage]:
    return BY_LAYOUT[descriptors()[name].layout] if name in descriptors() else ClassifierStage


def stage_names(settings: TrainingSettings) -> list[str]:
    return [*settings.worth_trying, CLASSIFIER]
