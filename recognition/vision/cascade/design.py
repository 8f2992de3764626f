"""Chooses a collection's cascade, and records what each stage adds and costs."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from recognition.vision.cascade.calibration import NEVER, Calibration
from recognition.vision.cascade.classifying import ClassifierStage
from recognition.vision.cascade.evidence import UNMODELLED, AnyStage, Evidence
from recognition.vision.cascade.fusion import THRESHOLD, Cascade
from recognition.vision.cascade.query import Query
from recognition.vision.cascade.trials import FEW_QUERIES, Trial, Trials
from recognition.vision.corpus import Corpus, Progress
from recognition.vision.features.registry import HEAD
from recognition.vision.retrieval.catalog import Catalog
from recognition.vision.retrieval.segment import Segment
from recognition.vision.settings import TrainingSettings, is_always_kept

MAX_CONFIRMED_KINDS = 0.5
# Imitations cannot show what a new viewpoint needs. On second photos, this stage helps the most.
KEPT_IN_DOUBT = "covariance"
# Trials of kinds teach that geometry says little, but it is all that a class with one photo has.
UNMODELLED_WEIGHT = 5.0


def design(
    corpus: Corpus,
    stages: Sequence[AnyStage],
    segment: Segment,
    settings: TrainingSettings,
    progress: Progress,
) -> Cascade:
    stages = sorted(stages, key=lambda s: (HEAD.index(s.name) if s.name in HEAD else len(HEAD), s.cost))
    catalog = Catalog.of([segment], {example.image_id: example.class_id for example in corpus.examples})
    trials = Trials(corpus, catalog, stages, settings.scoring).run(settings.seed, progress)
    probe = Evidence(
        Query.stored(catalog, corpus.store, corpus.examples[0].image_id), catalog, settings.scoring
    )
    calibration = Calibration(trials, {stage.name: list(probe.add(stage)) for stage in stages})
    kinds = _holds_kinds(trials, stages, calibration)
    required = [stage.name for stage in stages if stage is stages[0] or _is_required(stage, settings, kinds)]
    if sum(trial.known and not trial.imitated for trial in trials) < FEW_QUERIES:
        required += [stage.name for stage in stages if stage.name == KEPT_IN_DOUBT]
    kept = calibration.paying(required)
    weighings = dict(zip(kept, calibration.weighings(kept), strict=True))
    if kinds:
        # A few classes make poor stand-ins for all unknown things, and classifiers refuse those best.
        for name in kept[:-1]:
            weighings[name] = replace(weighings[name], sure=NEVER)
        last = weighings[kept[-1]]
        weighings[kept[-1]] = replace(last, weights=last.weights | {UNMODELLED: UNMODELLED_WEIGHT})
    summary = {
        "threshold": THRESHOLD,
        "trials": sum(trial.known for trial in trials),
        "imitated": sum(trial.known and trial.imitated for trial in trials),
        "kinds": kinds,
        "stages": [_account(stage, kept, calibration) for stage in stages],
    }
    return Cascade(weighings, kinds, summary)


def _holds_kinds(trials: Sequence[Trial], stages: Sequence[AnyStage], calibration: Calibration) -> bool:
    """Whether most images have no twin that geometry confirms, and a classifier keeps up with the trees."""
    confirmed = [trial.confirmed for trial in trials if trial.known and not trial.imitated]
    if not confirmed or np.mean(confirmed) >= MAX_CONFIRMED_KINDS:
        return False
    alone = {stage: calibration.regression([stage.name]).top1 or 0 for stage in stages}
    return any(
        isinstance(stage, ClassifierStage) and alone[stage] >= 0.9 * alone[stages[0]] for stage in stages
    )


def _is_required(stage: AnyStage, settings: TrainingSettings, kinds: bool) -> bool:
    if isinstance(stage, ClassifierStage):
        return kinds or settings.classifier != TrainingSettings().classifier
    return is_always_kept(stage.name)


def _account(stage: AnyStage, kept: Sequence[str], calibration: Calibration) -> dict[str, Any]:
    """Accuracies here are on the trials that chose the weights: a guide to the stages, not a test."""
    others = [name for name in kept if name != stage.name]
    vocabulary = None if isinstance(stage, ClassifierStage) else stage.vocabulary
    return {
        "name": stage.name,
        "title": stage.title,
        "kept": stage.name in kept,
        "leaves": vocabulary.tree.leaves if vocabulary else None,
        "top1_alone": calibration.regression([stage.name]).top1,
        "top1_with": calibration.regression([*others, stage.name]).top1,
        "top1_without": calibration.regression(others).top1 if others else None,
    }
