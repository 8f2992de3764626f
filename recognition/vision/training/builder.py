"""Builds each part of a model into its own subfolder."""

import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from recognition.vision import manifest, persistence
from recognition.vision.corpus import Corpus, Progress, part_of
from recognition.vision.model import CASCADE, DETECTOR, load_cascade, load_stage
from recognition.vision.networks.weights import WEIGHTS
from recognition.vision.retrieval.segment import IMAGES, INDEX, Images, Segment
from recognition.vision.settings import NETWORKS, TrainingSettings
from recognition.vision.stages.classifier import CLASSIFIER, ClassifierStage
from recognition.vision.stages.registry import stage_names, stage_type
from recognition.vision.training import pilot
from recognition.vision.training.pilot import PILOT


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
        elif self._kept_by_pilot(name):
            self._stage(name)
        self.progress(1)

    @property
    def _stage_names(self) -> list[str]:
        return stage_names(self.settings)

    def _pilot(self) -> None:
        if not pilot.needs_pilot(len(self.corpus.examples)):
            return
        corpus, names = pilot.sample(self.corpus, self.settings.seed), [IMAGES, *self._stage_names, CASCADE]
        for done, name in enumerate(names):
            progress = part_of(self.progress, done / len(names), (done + 1) / len(names))
            Builder(corpus, self.settings, self.folder / PILOT, progress).build(name)

    def _kept_by_pilot(self, name: str) -> bool:
        cascade = pilot.cascade(self.folder)
        return cascade is None or name in cascade.steps

    def _images(self) -> None:
        persistence.save(self.folder / IMAGES, Images.of(self.corpus))

    def _stage(self, name: str) -> None:
        if stage := stage_type(name).fit(name, self.corpus, self.settings, part_of(self.progress, 0, 0.6)):
            stage.save(self.folder / name)
            if index := stage.index(self.corpus, part_of(self.progress, 0.6, 1)):
                persistence.save(self.folder / name / INDEX, index)

    def _cascade(self) -> None:
        from recognition.vision.cascade.design import design

        built = self._built_stages()
        stages = [load_stage(self.folder, name) for name in built]
        cascade = design(self.corpus, stages, Segment.map(self.folder, built), self.settings, self.progress)
        if tried := pilot.cascade(self.folder):
            dropped = [stage for stage in tried.summary["stages"] if stage["name"] not in built]
            cascade = replace(
                cascade, summary=cascade.summary | {"stages": cascade.summary["stages"] + dropped}
            )
        persistence.save(self.folder / CASCADE, cascade)

    def _detector(self) -> None:
        from recognition.vision.localize.patches.training import train_patch_detector
        from recognition.vision.localize.templates.training import train_detector

        cascade, choice = load_cascade(self.folder), self.settings.capabilities.detector
        corpus, seed = self.corpus, self.settings.seed
        examples = corpus.examples if choice == "on" else corpus.subset(cascade.category_images).examples
        wanted = {example.class_id for example in examples}
        found: object = None
        if choice != "off" and set(NETWORKS) <= cascade.steps.keys():
            # Beside categories, a class of a few much photographed things, such as faces, needs boxes too.
            found = train_patch_detector(corpus, bool(wanted), self.progress, seed)
        elif choice != "off" and wanted and CLASSIFIER in cascade.steps:
            stage = ClassifierStage.load(self.folder / CLASSIFIER)
            wanted |= {box.class_id for example in corpus.examples for box in example.boxes}
            found = train_detector(corpus, stage.classifier, stage.held_out, self.progress, seed, wanted)
        if found:
            persistence.save(self.folder / DETECTOR, found)

    def _seal(self) -> None:
        kept = list(load_cascade(self.folder).steps)
        for name in {PILOT, *self._stage_names}.difference(kept):
            shutil.rmtree(self.folder / name, ignore_errors=True)
        manifest.seal(
            self.folder,
            [IMAGES, CASCADE, DETECTOR, *kept],
            settings=self.settings.model_dump(mode="json"),
            weights={name: WEIGHTS[name].sha256 for name in kept if name in WEIGHTS},
        )

    def _built_stages(self) -> list[str]:
        return [name for name in self._stage_names if (self.folder / name).exists()]
