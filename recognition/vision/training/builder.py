"""Builds each part of a model into its own subfolder."""

import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from recognition.vision import manifest, persistence
from recognition.vision.cascade.classifying import ClassifierStage
from recognition.vision.classify.classifier import Classifier, HeldOut
from recognition.vision.classify.pretrained import LearnedEncoder
from recognition.vision.classify.settings import ClassifierSettings
from recognition.vision.corpus import Corpus, Progress, part_of
from recognition.vision.features import learned
from recognition.vision.features.registry import descriptors
from recognition.vision.model import (
    CASCADE,
    CLASSIFIER,
    DETECTOR,
    JUDGE,
    load_cascade,
    load_segment,
    load_stage,
    save_stage,
)
from recognition.vision.retrieval.segment import IMAGES, INDEX, Images, build_index
from recognition.vision.retrieval.stage import Stage
from recognition.vision.settings import TrainingSettings
from recognition.vision.training import pilot
from recognition.vision.training.pilot import PILOT

LEARNED_CLASSIFIER = "learned_classifier"
CLASSIFIER_COST = 10


def stage_names(settings: TrainingSettings) -> list[str]:
    with_learned = [LEARNED_CLASSIFIER] if learned.EXTRACTOR.name in settings.descriptors else []
    return [*settings.descriptors, CLASSIFIER, *with_learned]


@dataclass(frozen=True)
class Builder:
    """Learners are imported where they are used: they load slowly, and only training needs them."""

    corpus: Corpus
    settings: TrainingSettings
    folder: Path
    progress: Progress

    def build(self, name: str) -> None:
        shutil.rmtree(self.folder / name, ignore_errors=True)
        special = {
            PILOT: self._pilot,
            IMAGES: self._images,
            CASCADE: self._cascade,
            DETECTOR: self._detector,
            manifest.NAME: self._seal,
        }
        if name in special:
            special[name]()
        elif self._paid_in_pilot(name):
            {CLASSIFIER: self._classifier, LEARNED_CLASSIFIER: self._learned_classifier}.get(
                name, lambda: self._tree(name)
            )()
        self.progress(1)

    @property
    def _stage_names(self) -> list[str]:
        return stage_names(self.settings)

    def _pilot(self) -> None:
        if not pilot.is_large(len(self.corpus.examples)):
            return
        corpus, names = pilot.sample(self.corpus, self.settings.seed), [IMAGES, *self._stage_names, CASCADE]
        for done, name in enumerate(names):
            progress = part_of(self.progress, done / len(names), (done + 1) / len(names))
            Builder(corpus, self.settings, self.folder / PILOT, progress).build(name)

    def _paid_in_pilot(self, name: str) -> bool:
        cascade = pilot.cascade(self.folder)
        return cascade is None or name in cascade.weighings

    def _images(self) -> None:
        persistence.save(self.folder / IMAGES, Images.of(self.corpus))

    def _tree(self, name: str) -> None:
        stage = Stage.learn(self.corpus, descriptors()[name], self.settings, part_of(self.progress, 0, 0.2))
        save_stage(self.folder, stage)
        index = build_index(self.corpus, stage, part_of(self.progress, 0.5, 1))
        persistence.save(self.folder / name / INDEX, index)

    def _classifier(self) -> None:
        from recognition.vision.classify.training import train_classifier

        settings, surf = self.settings, "surf" in self.settings.descriptors
        if trained := train_classifier(self.corpus, settings.classifier, self.progress, settings.seed, surf):
            stage = ClassifierStage.of(CLASSIFIER, "Classifier", CLASSIFIER_COST, *trained)
            persistence.save(self.folder / CLASSIFIER, stage)

    def _learned_classifier(self) -> None:
        from recognition.vision.classify.training import train_learned_classifier

        self._save_learned(
            LEARNED_CLASSIFIER, train_learned_classifier(self.corpus, self.progress, self.settings.seed)
        )

    def _judge(self) -> None:
        from recognition.vision.classify.training import train_classifier

        encoder, seed = LearnedEncoder((learned.MEAN_PATCH,)), self.settings.seed
        self._save_learned(
            JUDGE, train_classifier(self.corpus, ClassifierSettings(), lambda _: None, seed, encoder=encoder)
        )

    def _save_learned(self, name: str, trained: tuple[Classifier, HeldOut] | None) -> None:
        if trained:
            stage = ClassifierStage.of(name, "DINOv2 classifier", learned.EXTRACTOR.cost + 1, *trained)
            persistence.save(self.folder / name, stage)

    def _cascade(self) -> None:
        from recognition.vision.cascade.design import design

        built = self._built_stages()
        stages = [load_stage(self.folder, name) for name in built]
        cascade = design(self.corpus, stages, load_segment(self.folder, stages), self.settings, self.progress)
        if tried := pilot.cascade(self.folder):
            dropped = [stage for stage in tried.summary["stages"] if stage["name"] not in built]
            cascade = replace(
                cascade, summary=cascade.summary | {"stages": cascade.summary["stages"] + dropped}
            )
        persistence.save(self.folder / CASCADE, cascade)

    def _detector(self) -> None:
        cascade = load_cascade(self.folder)
        if not cascade.kinds:
            return
        from recognition.vision.localize.training import train_detector

        stage, seed = persistence.load(self.folder / CLASSIFIER, ClassifierStage), self.settings.seed
        if found := train_detector(self.corpus, stage.classifier, stage.held_out, self.progress, seed):
            persistence.save(self.folder / DETECTOR, found)
            if LEARNED_CLASSIFIER in cascade.weighings:
                self._judge()

    def _seal(self) -> None:
        kept = list(load_cascade(self.folder).weighings)
        for name in {PILOT, *self._stage_names}.difference(kept):
            shutil.rmtree(self.folder / name, ignore_errors=True)
        settings = self.settings.model_dump(mode="json")
        manifest.seal(self.folder, [IMAGES, CASCADE, DETECTOR, *kept], settings=settings)

    def _built_stages(self) -> list[str]:
        return [name for name in self._stage_names if (self.folder / name).exists()]
