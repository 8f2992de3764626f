"""Has DINOv2's patches say whether each of the detector's boxes holds what the detector thinks."""

from dataclasses import replace

import numpy as np

from recognition.vision.answer import Region
from recognition.vision.cascade.classifying import ClassifierStage
from recognition.vision.classify.classifier import Classifier
from recognition.vision.classify.vectors import unit
from recognition.vision.classify.view import View
from recognition.vision.features import dinov2
from recognition.vision.localize.detector import Detections, Detector

WORTH_ASKING = 0.05
WEIGHT = 3.0
NEUTRAL = 0.5
# In log odds. The network knows little of some kinds, so it may not overrule a detector that is sure.
SWAY = (-2.0, 3.0)


def detect(detector: Detector, view: View, classifier: Classifier, judge: ClassifierStage) -> Detections:
    """`judge` classifies the mean of the patches of a picture, or of a part of it."""
    regions, heat_map = replace(detector, threshold=WORTH_ASKING).detect(view, classifier)
    judged = [replace(region, score=_rescored(region, standing(region, view, judge))) for region in regions]
    kept = [region for region in judged if region.score >= detector.threshold]
    return Detections(sorted(kept, key=lambda region: -region.score), heat_map)


def standing(region: Region, view: View, judge: ClassifierStage) -> float:
    """How far the box's class stands above both unknown things and the other classes."""
    patches = dinov2.tokens(view.picture).patches
    x1, y1, x2, y2 = np.divide(region.box, view.picture.full_size * 2)
    pooled = np.einsum(
        "r,c,rcd->d", _covered(y1, y2, len(patches)), _covered(x1, x2, patches.shape[1]), patches
    )
    class_ids = judge.classifier.class_ids
    cues = judge.cue(judge.classifier.rule.scores(unit(pooled)[None])[0], class_ids)
    own = class_ids == region.class_id
    return float(cues[own][0] - cues[~own].max(initial=0)) if own.any() else NEUTRAL


def _covered(start: float, stop: float, cells: int) -> np.ndarray:
    """The share of each cell that lies between `start` and `stop`."""
    return np.diff(np.clip(np.arange(cells + 1), start * cells, stop * cells))


def _rescored(region: Region, lead: float) -> float:
    odds = region.score / (1 - region.score + 1e-9) * np.exp(np.clip(WEIGHT * (lead - NEUTRAL), *SWAY))
    return float(odds / (1 + odds))
