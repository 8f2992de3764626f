"""Has DINOv2's patches say which classes the detector should look for, and whether its boxes hold them."""

from dataclasses import replace

import numpy as np

from recognition.pictures.picture import Picture
from recognition.vision.answer import Region
from recognition.vision.classify.vectors import unit
from recognition.vision.localize.boxes import WHOLE
from recognition.vision.localize.detector import Detections, Detector
from recognition.vision.networks.dinov2 import DINOV2
from recognition.vision.stages.classifier import ClassifierStage

SCANNED_CLASSES = 5
# The whole picture, and overlapping windows a quarter of its width and height.
WINDOWS = np.array([WHOLE, *(np.array([x, y, x + 2, y + 2]) / 8 for x in range(7) for y in range(7))])
MIN_PROBABILITY = 0.05
WEIGHT = 3.0
NEUTRAL = 0.5
# In log odds. The network knows little of some kinds, so it may not overrule a detector that is sure.
LOGIT_LIMITS = (-2.0, 3.0)


def detect(detector: Detector, picture: Picture, rescorer: ClassifierStage) -> Detections:
    """`rescorer` classifies the mean of the patches of a picture, or of a part of it."""
    labels = detector.best_labels(
        rescorer.classifier.class_ids, _scores(WINDOWS, picture, rescorer).max(axis=0)
    )
    regions, heat_map = replace(detector, threshold=MIN_PROBABILITY).scan(picture, labels[:SCANNED_CLASSES])
    rescored = [replace(each, score=_rescored(each, _lead(each, picture, rescorer))) for each in regions]
    kept = [region for region in rescored if region.score >= detector.threshold]
    return Detections(sorted(kept, key=lambda region: -region.score), heat_map)


def pooled(patches: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """(boxes, d): the sum of the (rows, columns, d) patches, each by the share of it that a box covers."""
    rows, columns, depth = patches.shape
    down, across = _covered(boxes[:, 1::2], rows), _covered(boxes[:, ::2], columns)
    return (down[:, :, None] * across[:, None]).reshape(len(boxes), -1) @ patches.reshape(-1, depth)


def _covered(spans: np.ndarray, cells: int) -> np.ndarray:
    return np.diff(np.clip(np.arange(cells + 1), spans[:, :1] * cells, spans[:, 1:] * cells))


def _scores(boxes: np.ndarray, picture: Picture, rescorer: ClassifierStage) -> np.ndarray:
    return rescorer.classifier.rule.scores(unit(pooled(DINOV2(picture).patches, boxes)))


def _lead(region: Region, picture: Picture, rescorer: ClassifierStage) -> float:
    """How far the box's class stands above both unknown things and the other classes."""
    class_ids = rescorer.classifier.class_ids
    cues = rescorer.standard_score(
        _scores(np.divide([region.box], picture.full_size * 2), picture, rescorer)[0]
    )
    own = class_ids == region.class_id
    return float(cues[own][0] - cues[~own].max(initial=0)) if own.any() else NEUTRAL


def _rescored(region: Region, lead: float) -> float:
    odds = (
        region.score / (1 - region.score + 1e-9) * np.exp(np.clip(WEIGHT * (lead - NEUTRAL), *LOGIT_LIMITS))
    )
    return float(odds / (1 + odds))
