"""Reads the evidence so far: how likely each subject is, and which things lie where."""

from dataclasses import dataclass, replace

import numpy as np

from recognition.vision.answer import Region
from recognition.vision.cascade.evidence import Evidence
from recognition.vision.cascade.fusion import Step, confidences
from recognition.vision.cascade.sightings import Sighting, by_place
from recognition.vision.ranking import best_first
from recognition.vision.retrieval.catalog import NO_CLASS, Catalog

BEYOND_DOUBT = 0.95
MAX_CANDIDATES = 4
CANDIDATE_SHARE = 0.15
CROP_ENCLOSED, CROP_AGREEMENT = 0.95, 0.85


@dataclass(frozen=True, eq=False)
class Verdict:
    """`order` ranks the subjects, with -inf for absent ones. `seen` has the winner of each verified place.

    `confidence` is that of naming the leader.
    """

    order: np.ndarray
    scores: np.ndarray
    confidence: float
    seen: list[Sighting]

    @property
    def leader(self) -> int:
        return int(self.order.argmax())

    @classmethod
    def of(cls, evidence: Evidence, step: Step) -> Verdict:
        catalog = evidence.catalog
        logits, places = step.logits(evidence.cues, catalog), by_place(evidence.sightings)
        # Classes exclude each other, unless they are seen at different places. Unlabelled images never do.
        classes = catalog.class_ids != NO_CLASS
        sighted = [sighting.subject for place in places for sighting in place]
        _trust_crops(logits, classes, evidence)
        _put_classes_before_lookalikes(logits, classes, evidence)
        scores = confidences(logits, classes)
        for place in places if len(places) > 1 else []:
            here = [sighting.subject for sighting in place]
            rivals = classes.copy()
            rivals[sighted] = False
            rivals[here] = classes[here]
            scores[here] = confidences(logits, rivals)[here]
        unlabelled = ~classes
        scores[unlabelled] = confidences(logits[unlabelled], classes[unlabelled])
        seen = [max(place, key=lambda sighting: logits[sighting.subject]) for place in places]
        if len(seen) > 1:
            _put_the_main_thing_first(
                scores, [s for s in seen if scores[s.subject] >= BEYOND_DOUBT], evidence
            )
            ranked = np.flatnonzero(catalog.present)[
                np.lexsort((logits[catalog.present], scores[catalog.present]))
            ]
            logits[ranked] = np.sort(logits[ranked])
        seen.sort(key=lambda sighting: -logits[sighting.subject])
        return cls(logits, scores, float(scores[logits.argmax()]), seen)

    def candidates(self, among: np.ndarray, threshold: float) -> np.ndarray:
        """The few subjects of this mask that together reach the threshold, if there are such."""
        leaders = np.flatnonzero(among)[best_first(self.order[among], MAX_CANDIDATES)]
        leaders = leaders[self.scores[leaders] >= CANDIDATE_SHARE * self.confidence]
        return leaders if len(leaders) > 1 and self.scores[leaders].sum() >= threshold else leaders[:0]

    def with_boxes(self, boxes: list[Region], catalog: Catalog, threshold: float) -> Verdict:
        """A scene may be unlike any class as a whole, and still have sure boxes in it."""
        sure = [box for box in boxes if box.score >= threshold]
        if not sure:
            return self
        scores = self.scores.copy()
        for box in sure:
            subject = catalog.class_ids == box.class_id
            scores[subject] = np.maximum(scores[subject], box.score)
        # Where the whole picture shows something known, it says better than a box what that is.
        if self.confidence >= threshold:
            scores = np.minimum(scores, self.confidence * (1 - 1e-9))
            scores[self.leader] = self.confidence
        order = np.where(catalog.present, np.log(scores + 1e-300), -np.inf)
        return replace(self, order=order, scores=scores, confidence=float(scores.max()))


def _trust_crops(logits: np.ndarray, classes: np.ndarray, evidence: Evidence) -> None:
    """A crop of an unlabelled image is that image, although so small a part of it wins few votes."""
    for sighting in evidence.sightings:
        if sighting.fit.identical and not classes[sighting.subject]:
            overlay = evidence.query.overlay(sighting.row, sighting.fit)
            if overlay.enclosed >= CROP_ENCLOSED and overlay.agreement >= CROP_AGREEMENT:
                sure = np.log(BEYOND_DOUBT / (1 - BEYOND_DOUBT))
                logits[sighting.subject] = np.logaddexp(logits[sighting.subject], sure)


def _put_classes_before_lookalikes(logits: np.ndarray, classes: np.ndarray, evidence: Evidence) -> None:
    """Beside classes, an unlabelled image is the answer only if geometry finds the very same thing in it."""
    if np.isfinite(best := logits[classes].max(initial=-np.inf)):
        alike = ~classes
        alike[[sighting.subject for sighting in evidence.sightings if sighting.fit.identical]] = False
        # Against the best class's probability, so that no such image is shown as likelier than it.
        limit = np.log(confidences(logits, classes)[classes].max() + 1e-300) - 1e-6
        logits[alike] = -np.logaddexp(-logits[alike], -min(limit, best))


def _put_the_main_thing_first(scores: np.ndarray, certain: list[Sighting], evidence: Evidence) -> None:
    """Of several things that are surely there, the one that the camera was aimed at leads."""
    extent = evidence.query.features(evidence.keypoint_stages[0]).extent
    subjects = [each.subject for each in sorted(certain, key=lambda each: -each.prominence(extent))]
    scores[subjects] = np.minimum.accumulate(scores[subjects]) - 1e-9 * np.arange(len(subjects))
