"""Chooses a collection's cascade, and records what each stage adds and costs."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from recognition.vision import manifest
from recognition.vision.cascade.calibration import Calibration
from recognition.vision.cascade.fusion import NEVER, SMALL_CLASS, THRESHOLD, Cascade, FusionWeights, Step
from recognition.vision.cascade.priors import Situation, priors_of
from recognition.vision.cascade.trials import FEW_QUERIES, Trial, Trials
from recognition.vision.classify.sampling import group_counts
from recognition.vision.corpus import Corpus, Progress
from recognition.vision.features.registry import HEAD
from recognition.vision.retrieval.index_view import IndexView
from recognition.vision.retrieval.segment import Segment
from recognition.vision.settings import NETWORKS, TrainingSettings, is_required
from recognition.vision.stages.base import Stage
from recognition.vision.stages.classifier import CLASSIFIER

MIN_CATEGORY_GROUPS = 5
STUDIO_SHARE = 0.5
SMALL_SHARE = 0.2
# Augmented copies cannot show what a new viewpoint needs. On second photos, this tree helps the most.
FALLBACK_TREE = "covariance"
USUAL_GATE = 0.95
MAX_LOOKALIKES = 0.08


def in_cascade_order(stages: Sequence[Stage]) -> list[Stage]:
    return sorted(stages, key=lambda s: (HEAD.index(s.name) if s.name in HEAD else len(HEAD), s.cost))


def design(
    corpus: Corpus, stages: Sequence[Stage], segment: Segment, settings: TrainingSettings, progress: Progress
) -> Cascade:
    stages = in_cascade_order(stages)
    index_view = IndexView.of([segment], {example.image_id: example.class_id for example in corpus.examples})
    # A network sees through an augmented copy too easily to learn anything from it.
    augment = not set(NETWORKS) & set(settings.descriptors)
    runner = Trials(corpus, index_view, stages, settings.scoring)
    trials, lookalikes = (
        runner.run(settings.seed, progress, augment),
        runner.share_with_lookalikes(settings.seed),
    )
    real = [trial for trial in trials if trial.known and not trial.augmented]
    small: Situation = "studio" if index_view.studio.mean() >= STUDIO_SHARE else "small"
    small_were_tried = sum(trial.stored <= SMALL_CLASS for trial in real) >= SMALL_SHARE * len(real)
    calibration = Calibration(trials, stages, small if small_were_tried else "large")
    categories = _categories(corpus, real)
    needed = {stages[0].name, *(stage.name for stage in stages if is_required(stage.name))}
    if (
        categories
        or settings.capabilities.detector == "on"
        or settings.classifier != TrainingSettings().classifier
    ):
        needed.add(CLASSIFIER)
    if augment and len(real) < FEW_QUERIES:
        needed.add(FALLBACK_TREE)
    kept = calibration.forward_selection([stage for stage in stages if stage.name in needed])
    summary = {
        "format": manifest.MODEL_FORMAT,
        "threshold": THRESHOLD,
        "trials": sum(trial.known for trial in trials),
        "imitated": sum(trial.known and trial.augmented for trial in trials),
        "categories": len(categories),
        "lookalikes": lookalikes,
        "stages": [_stage_summary(stage, kept, calibration) for stage in stages],
    }
    images = np.array([each.image_id for each in corpus.examples if each.class_id in categories], np.int64)
    # Where things share their print, shared points do not settle which of them it is.
    gates = {"on": USUAL_GATE, "off": NEVER, "auto": NEVER if lookalikes > MAX_LOOKALIKES else None}
    untried = None if small_were_tried else small
    steps = _steps(kept, calibration, untried, gates[settings.capabilities.early_exit])
    if untried and categories:
        steps = {name: replace(step, small=step.small.among_categories()) for name, step in steps.items()}
    return Cascade(steps, images, summary)


def _steps(
    kept: Sequence[Stage], calibration: Calibration, untried: Situation | None, gate: float | None
) -> dict[str, Step]:
    """`untried` is the situation of small classes, if the trials say nothing of them."""
    steps = {}
    for depth, stage in enumerate(kept, 1):
        regression = calibration.regression(kept[:depth])
        fitted = regression.fusion_weights
        steps[stage.name] = Step(
            fitted,
            small=FusionWeights.of(priors_of(kept[:depth], untried)) if untried else fitted,
            unlabelled=FusionWeights.of(priors_of(kept[:depth], "unlabelled")),
            exit_confidence=gate or calibration.gate(kept[:depth], kept),
        )
    return steps


def _categories(corpus: Corpus, trials: Sequence[Trial]) -> set[int]:
    """The classes in which fewer than half of the images have a verified match in their own class."""
    confirmed = defaultdict(list)
    for trial in trials:
        confirmed[trial.class_id].append(trial.confirmed)
    # A class that no trial asked about is taken to be like the others.
    overall = [trial.confirmed for trial in trials] or [True]
    large = (
        class_id for class_id, count in group_counts(corpus.examples).items() if count >= MIN_CATEGORY_GROUPS
    )
    return {class_id for class_id in large if np.mean(confirmed.get(class_id, overall)) < 0.5}


def _stage_summary(stage: Stage, kept: Sequence[Stage], calibration: Calibration) -> dict[str, Any]:
    """Accuracies here are on the trials that chose the weights: a guide to the stages, not a test."""
    others = [each for each in kept if each is not stage]
    return {
        "name": stage.name,
        "title": stage.title,
        "kept": stage in kept,
        **stage.facts,
        "top1_alone": calibration.regression([stage]).top1,
        "top1_with": calibration.regression([*others, stage]).top1,
        "top1_without": calibration.regression(others).top1 if others else None,
    }
