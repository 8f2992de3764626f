"""Reads the evidence so far: how likely each subject is, and which things lie where."""

from dataclasses import dataclass, replace

import numpy as np

from recognition.vision.answer import Region
from recognition.vision.cascade.evidence import Evidence
from recognition.vision.cascade.fusion import THRESHOLD, Weighing, confidences
from recognition.vision.cascade.sightings import Sighting, by_place
from recognition.vision.retrieval.catalog import NO_CLASS, Catalog

BEYOND_DOUBT = 0.95


@dataclass(frozen=True, eq=False)
class Verdict:
    """`order` ranks the subjects, with -inf for absent ones. `seen` has the winner of each verified place.

    `confidence` is that of naming the leader, and `anything` that the picture shows some known thing.
    """

    order: np.ndarray
    scores: np.ndarray
    confidence: float
    anything: float
    seen: list[Sighting]

    @property
    def leader(self) -> int:
        return int(self.order.argmax())

    @classmethod
    def of(cls, evidence: Evidence, weighing: Weighing) -> "Verdict":
        catalog = evidence.catalog
        logits = np.where(catalog.present, weighing.logits(evidence.cues), -np.inf)
        places = by_place(evidence.sightings)
        # Classes exclude each other, unless they are seen at different places. Unlabelled images never do.
        classes = catalog.class_ids != NO_CLASS
        scores = confidences(logits, classes)
        for place in places if len(places) > 1 else []:
            here = [sighting.subject for sighting in place]
            rivals = classes.copy()
            rivals[[sighting.subject for other in places for sighting in other]] = False
            rivals[here] = classes[here]
            scores[here] = confidences(logits, rivals)[here]
        unlabelled = ~classes
        scores[unlabelled] = confidences(logits[unlabelled], classes[unlabelled])
        seen = [max(place, key=lambda sighting: logits[sighting.subject]) for place in places]
        seen.sort(key=lambda sighting: -logits[sighting.subject])
        _put_the_main_thing_first(
            logits, [each for each in seen if scores[each.subject] >= BEYOND_DOUBT], evidence
        )
        leader = logits.argmax()
        anything = 1 / (1 + np.exp(-max(logits[leader], -200)))
        return cls(logits, scores, float(scores[leader]), float(anything), seen)

    def with_boxes(self, boxes: list[Region], catalog: Catalog) -> "Verdict":
        """A scene may be unlike any class as a whole, and still have sure boxes in it."""
        sure = [box for box in boxes if box.score >= THRESHOLD]
        if not sure:
            return self
        scores = self.scores.copy()
        for box in sure:
            subject = catalog.class_ids == box.class_id
            scores[subject] = np.maximum(scores[subject], box.score)
        # Where the whole picture shows something known, it says better than a box what that is.
        if self.anything >= THRESHOLD:
            scores = np.minimum(scores, self.confidence * (1 - 1e-9))
            scores[self.leader] = self.confidence
        order = np.log(scores + 1e-300)
        return replace(self, order=order, scores=scores, confidence=float(scores.max()))


def _put_the_main_thing_first(logits: np.ndarray, certain: list[Sighting], evidence: Evidence) -> None:
    """Of several things that are surely there, the one that the camera was aimed at leads."""
    if len(certain) > 1:
        extent = evidence.query.features(evidence.keypoint_stages[0]).extent
        subjects = [each.subject for each in sorted(certain, key=lambda each: -each.prominence(extent))]
        logits[subjects] = np.sort(logits[subjects])[::-1]
