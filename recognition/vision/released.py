"""Reads the parts of a format 1 model that later formats lay out differently."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from recognition.vision import persistence
from recognition.vision.cascade.fusion import Cascade, FusionWeights, Step
from recognition.vision.cascade.priors import priors_of
from recognition.vision.corpus import Corpus, Progress
from recognition.vision.features.base import ZERO
from recognition.vision.features.learned import SUMMARY, Learned
from recognition.vision.retrieval.vectors import Vectors
from recognition.vision.stages.base import Cues, Stage, only
from recognition.vision.stages.classifier import ClassifierStage
from recognition.vision.stages.embedding import EXTRACTOR, EmbeddingStage
from recognition.vision.stages.registry import stage_type
from recognition.vision.stages.tree import TreeStage

if TYPE_CHECKING:
    from recognition.vision.cascade.evidence import Evidence

USUAL_COSINE, STEP = 0.6, 0.1
UNMODELLED = "geometry.unmodelled"
LEARNED_CLASSIFIER = "learned_classifier"


class ClassTokenStage(EmbeddingStage):
    """DINOv2's class tokens, compared by their plain cosine."""

    def __init__(self, folder: Path) -> None:
        object.__setattr__(self, "embedder", persistence.load(folder / EXTRACTOR, Learned))

    def index(self, corpus: Corpus, progress: Progress) -> Vectors:
        images = corpus.each_features(self.embedder, progress)
        return Vectors(np.stack([features.descriptors[SUMMARY] for features in images]))

    def cues(self, evidence: Evidence) -> Cues:
        index_view, token = evidence.index_view, evidence.query.extract(self.embedder).descriptors[SUMMARY]
        found = [index.cosines(token - np.float32(ZERO)) for index in index_view.indexes(self.name)]
        cosines = np.maximum(np.concatenate(found), 0) / STEP
        nearest = index_view.best_of_subjects(cosines)
        evidence.image_scores += cosines
        lead = nearest - index_view.baseline(nearest)
        return {f"{self.name}.cosine": nearest - USUAL_COSINE / STEP, f"{self.name}.lead": lead}


@dataclass(frozen=True)
class Record:
    """`kinds` said whether all classes were categories."""

    weighings: dict[str, dict[str, Any]]
    kinds: bool
    summary: dict[str, Any]


def load(folder: Path, cascade_folder: Path) -> tuple[list[Stage], Cascade]:
    record = Record(**json.loads((cascade_folder / persistence.RECORD).read_text(encoding="utf-8"))["values"])
    stages = [_stage(folder / name) for name in record.weighings]
    steps = {stage.name: _step(record, stages[:depth]) for depth, stage in enumerate(stages, 1)}
    learned = [stage.held_out.image_ids for stage in only(ClassifierStage, stages) if record.kinds]
    return stages, Cascade(steps, np.concatenate([np.empty(0, np.int64), *learned]), record.summary)


def _stage(folder: Path) -> Stage:
    if folder.name == Learned.name:
        return ClassTokenStage(folder)
    return (ClassifierStage if folder.name == LEARNED_CLASSIFIER else stage_type(folder.name)).load(folder)


def _step(record: Record, stages: Sequence[Stage]) -> Step:
    stored = record.weighings[stages[-1].name]
    fitted = FusionWeights(
        {cue: w for cue, w in stored["weights"].items() if cue != UNMODELLED}, stored["none"]
    )
    trees = only(TreeStage, stages)
    small = (
        FusionWeights.of(priors_of(trees, "small")).among_categories() if record.kinds and trees else fitted
    )
    return Step(fitted, small, small, stored["sure"])
