"""Trains a model in parts, each of which writes its own subfolder and may safely run twice."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from recognition.vision import manifest, persistence
from recognition.vision.cascade.classifying import ClassifierStage
from recognition.vision.cascade.fusion import Cascade
from recognition.vision.corpus import Corpus, Progress, part_of
from recognition.vision.errors import TrainingError
from recognition.vision.features.base import Extractor
from recognition.vision.features.registry import descriptors
from recognition.vision.features.stored import extract_stored
from recognition.vision.model import CASCADE, DETECTOR, load_segment, load_stage, save_stage
from recognition.vision.retrieval.segment import IMAGE_EXTRACTORS, IMAGES, INDEX, Images, build_index
from recognition.vision.retrieval.stage import Stage
from recognition.vision.settings import TrainingSettings

__all__ = ["Part", "TrainingError", "build_part", "extract_stored", "extractors", "plan", "train"]

CLASSIFIER = "classifier"
CLASSIFIER_COST = 10


class Part(NamedTuple):
    name: str
    title: str
    weight: float


def extractors(settings: TrainingSettings) -> list[Extractor]:
    """What training reads of each image, and so what is worth extracting beforehand."""
    return [*IMAGE_EXTRACTORS, *(descriptors()[name] for name in settings.descriptors)]


def plan(settings: TrainingSettings) -> list[list[Part]]:
    """Rounds, in order. The parts of one round do not depend on each other."""
    trees = [Part(name, f"Indexing {descriptors()[name].title} features", 1) for name in settings.descriptors]
    return [
        [Part(CLASSIFIER, "Training the classifier", 4), *trees, Part(IMAGES, "Listing the images", 0.1)],
        [Part(CASCADE, "Learning what to trust", 4)],
        [Part(DETECTOR, "Learning where things are", 2)],
        [Part(manifest.NAME, "Checking the model", 0.1)],
    ]


def train(corpus: Corpus, settings: TrainingSettings, folder: Path, progress: Progress) -> None:
    parts = [part for parts in plan(settings) for part in parts]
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
    if (folder / manifest.NAME).exists():
        return
    shutil.rmtree(folder / name, ignore_errors=True)
    builder = _Builder(corpus, settings, folder, progress)
    special = {
        CLASSIFIER: builder.classifier,
        IMAGES: builder.images,
        CASCADE: builder.cascade,
        DETECTOR: builder.detector,
        manifest.NAME: builder.seal,
    }
    special.get(name, lambda: builder.tree(name))()
    progress(1)


@dataclass(frozen=True)
class _Builder:
    """Learners are imported where they are used: they load slowly, and only training needs them."""

    corpus: Corpus
    settings: TrainingSettings
    folder: Path
    progress: Progress

    def images(self) -> None:
        persistence.save(self.folder / IMAGES, Images.of(self.corpus))

    def tree(self, name: str) -> None:
        stage = Stage.learn(self.corpus, descriptors()[name], self.settings, part_of(self.progress, 0, 0.2))
        save_stage(self.folder, stage)
        persistence.save(
            self.folder / name / INDEX, build_index(self.corpus, stage, part_of(self.progress, 0.6, 1))
        )

    def classifier(self) -> None:
        from recognition.vision.classify.training import train_classifier

        surf = "surf" in self.settings.descriptors
        trained = train_classifier(
            self.corpus, self.settings.classifier, self.progress, self.settings.seed, surf
        )
        if trained:
            stage = ClassifierStage.of(CLASSIFIER, "Classifier", CLASSIFIER_COST, *trained)
            persistence.save(self.folder / CLASSIFIER, stage)

    def cascade(self) -> None:
        from recognition.vision.cascade.design import design

        stages = [load_stage(self.folder, name) for name in self._built_stages()]
        cascade = design(self.corpus, stages, load_segment(self.folder, stages), self.settings, self.progress)
        persistence.save(self.folder / CASCADE, cascade)

    def detector(self) -> None:
        cascade = self._cascade()
        stage = load_stage(self.folder, list(cascade.weighings)[-1])
        if cascade.kinds and isinstance(stage, ClassifierStage):
            from recognition.vision.localize.training import train_detector

            found = train_detector(
                self.corpus, stage.classifier, stage.held_out, self.progress, self.settings.seed
            )
            if found:
                persistence.save(self.folder / DETECTOR, found)

    def seal(self) -> None:
        kept = list(self._cascade().weighings)
        for name in set(self._built_stages()).difference(kept):
            shutil.rmtree(self.folder / name)
        settings = self.settings.model_dump(mode="json")
        manifest.seal(self.folder, [IMAGES, CASCADE, DETECTOR, *kept], settings=settings)

    def _built_stages(self) -> list[str]:
        return [name for name in (*self.settings.descriptors, CLASSIFIER) if (self.folder / name).exists()]

    def _cascade(self) -> Cascade:
        cascade: Cascade = persistence.load(self.folder / CASCADE, Cascade)
        return cascade
