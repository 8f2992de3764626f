"""Finds known kinds of things in a picture: templates propose windows, and a classifier checks them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from recognition.pictures.picture import Picture
from recognition.vision.answer import Region
from recognition.vision.classify.classifier import Classifier
from recognition.vision.classify.ridge import Linear
from recognition.vision.classify.view import View
from recognition.vision.localize.boxes import covers, overlaps, suppress
from recognition.vision.localize.templates.scanning import Pyramid, TemplateBank, Windows
from recognition.vision.localize.templates.verifier import WindowEncoder, window_pixels

SCANNED_CLASSES = 8
CHECKED_WINDOWS = 20
HEAT_SIDE = 64
VOTE = 0.4
"""Windows that overlap a box by this much have a say in its corners."""


class Detections(NamedTuple):
    """Regions are in pixels of the full-size picture, best first."""

    regions: list[Region]
    heat_map: np.ndarray


def evidence(windows: Windows, verdicts: np.ndarray) -> np.ndarray:
    """(n, 2): each window's score by the verifier, for its own class, and by its template."""
    return np.column_stack([verdicts[np.arange(len(verdicts)), windows.labels], windows.scores])


def distinct(windows: Windows, scores: np.ndarray) -> np.ndarray:
    """The rows that stand for an object each. Only a thing of another class may lie inside a box."""
    boxes, alike = windows.boxes, windows.labels[:, None] == windows.labels
    return suppress(scores, (overlaps(boxes, boxes) > 0.4) | (alike & (covers(boxes, boxes) > 0.5)))


@dataclass(frozen=True, eq=False)
class Detector:
    """Labels are places in `class_ids`. `log_odds` turns a window's `evidence` into its probability."""

    class_ids: np.ndarray
    mean_cell: np.ndarray
    templates: TemplateBank
    encoder: WindowEncoder
    verifier: Linear
    log_odds: Linear
    threshold: float

    def detect(self, view: View, classifier: Classifier) -> Detections:
        """Among many classes, scans for those that the classifier sees most in the picture or a quarter."""
        if len(self.class_ids) <= SCANNED_CLASSES:
            return self.scan(view.picture, np.arange(len(self.class_ids)))
        quarters = classifier.scores_of(classifier.cells(view, 2))
        scores = np.maximum(classifier.scores(view), quarters.max(axis=0))
        return self.scan(view.picture, self.best_labels(classifier.class_ids, scores)[:SCANNED_CLASSES])

    def best_labels(self, class_ids: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """All labels, by a classifier's `scores`. Those of classes that it does not know come first."""
        best = dict(zip(class_ids.tolist(), scores, strict=True))
        return np.argsort([-best.get(class_id, np.inf) for class_id in self.class_ids])

    def scan(self, picture: Picture, labels: np.ndarray) -> Detections:
        templates = self.templates.of_classes(labels)
        windows = Pyramid.of(picture.grey, self.mean_cell).propose(templates, CHECKED_WINDOWS)
        probabilities = self._probabilities(picture.grey, windows)
        kept = [row for row in distinct(windows, probabilities) if probabilities[row] >= self.threshold]
        regions = [self._region(windows, probabilities, row, picture.full_size) for row in kept]
        return Detections(regions, heat_map(windows.boxes, probabilities, picture.size))

    def _probabilities(self, grey: np.ndarray, windows: Windows) -> np.ndarray:
        if not len(windows.boxes):
            return np.empty(0)
        pixels = (window_pixels(grey, *each) for each in zip(windows.boxes, windows.mirrored, strict=True))
        verdicts = self.verifier.scores(np.stack([self.encoder.encode(window) for window in pixels]))
        return probability(self.log_odds, evidence(windows, verdicts))

    def _region(self, windows: Windows, probabilities: np.ndarray, row: int, size: tuple[int, int]) -> Region:
        near = (overlaps(windows.boxes[[row]], windows.boxes)[0] > VOTE) & (
            windows.labels == windows.labels[row]
        )
        box = np.average(windows.boxes[near].clip(0, 1), axis=0, weights=probabilities[near])
        return Region.of_box(
            int(self.class_ids[windows.labels[row]]), float(probabilities[row]), box * (size * 2)
        )


def probability(log_odds: Linear, evidence: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(log_odds.scores(evidence)[:, 0] / 2)) / 2


def heat_map(boxes: np.ndarray, probabilities: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Each spot's best probability among the windows over it, fading towards a window's edge."""
    across, down = (max(1, round(HEAT_SIDE * side / max(size))) for side in size)
    columns, rows = _bumps(boxes[:, 0], boxes[:, 2], across), _bumps(boxes[:, 1], boxes[:, 3], down)
    heat = (probabilities[:, None] * rows)[:, :, None] * columns[:, None]
    return heat.max(axis=0, initial=0).astype(np.float32)


def _bumps(starts: np.ndarray, ends: np.ndarray, count: int) -> np.ndarray:
    centres = (np.arange(count) + 0.5) / count
    offsets = (2 * centres - (starts + ends)[:, None]) / (ends - starts)[:, None]
    return np.exp(-(offsets**4))
