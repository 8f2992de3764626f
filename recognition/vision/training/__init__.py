"""Trains a model in parts, each of which writes its own subfolder and may safely run twice."""

from pathlib import Path
from typing import NamedTuple

from recognition.vision import manifest
from recognition.vision.corpus import Corpus, Progress, part_of
from recognition.vision.errors import TrainingError
from recognition.vision.features.base import Extractor
from recognition.vision.features.registry import descriptors
from recognition.vision.model import CASCADE, DETECTOR
from recognition.vision.retrieval.segment import IMAGE_EXTRACTORS, IMAGES
from recognition.vision.settings import TrainingSettings, is_required
from recognition.vision.stages.classifier import CLASSIFIER
from recognition.vision.training import pilot
from recognition.vision.training.builder import Builder
from recognition.vision.training.pilot import PILOT


class Part(NamedTuple):
    name: str
    title: str
    weight: float


def training_extractors(settings: TrainingSettings, images: int = 0) -> list[Extractor]:
    """What training will surely read of each of so many images, and is worth extracting beforehand."""
    sure = (
        each
        for each in settings.candidate_extractors
        if is_required(each.name) or not pilot.needs_pilot(images)
    )
    return [*IMAGE_EXTRACTORS, *sure]


def extractors_chosen_by_pilot(folder: Path) -> list[Extractor]:
    cascade = pilot.cascade(folder)
    return [descriptors()[name] for name in cascade.steps if name in descriptors()] if cascade else []


def training_plan(settings: TrainingSettings) -> list[list[Part]]:
    """Rounds, in order. The parts of one round do not depend on each other."""
    indexes = [
        Part(each.name, f"Indexing {each.title} features", 1) for each in settings.candidate_extractors
    ]
    return [
        [Part(PILOT, "Choosing what to look for", 0.5)],
        [Part(CLASSIFIER, "Training the classifier", 4), *indexes, Part(IMAGES, "Listing the images", 0.1)],
        [Part(CASCADE, "Learning what to trust", 4)],
        [Part(DETECTOR, "Learning where things are", 2)],
        [Part(manifest.NAME, "Checking the model", 0.1)],
    ]


def train(corpus: Corpus, settings: TrainingSettings, folder: Path, progress: Progress) -> None:
    parts = [part for parts in training_plan(settings) for part in parts]
    total, done = sum(part.weight for part in parts), 0.0
    for part in parts:
        build_part(
            part.name, corpus, settings, folder, part_of(progress, done / total, (done + part.weight) / total)
        )
        done += part.weight


def build_part(
    name: str, corpus: Corpus, settings: TrainingSettings, folder: Path, progress: Progress
) -> None:
    if not corpus.examples:
        raise TrainingError("There are no images to train on.")
    if not (folder / manifest.NAME).exists():
        Builder(corpus, settings, folder, progress).build(name)
