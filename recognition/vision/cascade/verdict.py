"""Reads the evidence so far: how likely each subject is, and which things lie where."""

from dataclasses import dataclass, replace

import numpy as np

from recognition.vision.answer import Region
from recognition.vision.cascade.evidence import Evidence
from recognition.vision.cascade.fusion import Step, confidences
from recognition.vision.cascade.matches import VerifiedMatch, by_place
from recognition.vision.ranking import best_first
from recognition.vision.retrieval.index_view import NO_CLASS, IndexView

NEAR_CERTAIN = 0.95
MAX_CANDIDATES = 4
CANDIDATE_SHARE = 0.15
CROP_ENCLOSED, CROP_AGREEMENT = 0.95, 0.85


@dataclass(frozen=True, eq=False)
class Verdict:
    """`order` ranks the subjects, with -inf for absent ones. `located` has the winner of each verified place.

    `confidence` is that of naming the leader.
    """

    order: np.ndarray
    scores: np.ndarray
    confidence: float
    located: list[VerifiedMatch]

    @property
    def leader(self) -> int:
        return int(self.order.argmax())

    @classmethod
    def of(cls, evidence: Evidence, step: Step) -> Verdict:
        index_view = evidence.index_view
        logits, places = step.logits(evidence.cues, index_view), by_place(evidence.matches)
        # Classes exclude each other, unless they are seen at different places. Unlabelled images never do.
        classes = index_view.class_ids != NO_CLASS
        matched = [match.subject for place in places for match in place]
        _trust_crops(logits, classes, evidence)
        _cap_unlabelled_images(logits, classes, evidence)
        scores = confidences(logits, classes)
        for place in places if len(places) > 1 else []:
            here = [match.subject for match in place]
            rivals = classes.copy()
            rivals[matched] = False
            rivals[here] = classes[here]
            scores[here] = confidences(logits, rivals)[here]
        unlabelled = ~classes
        scores[unlabelled] = confidences(logits[unlabelled], classes[unlabelled])
        located = [max(place, key=lambda match: logits[match.subject]) for place in places]
        if len(located) > 1:
            _rank_by_prominence(scores, [s for s in located if scores[s.subject] >= NEAR_CERTAIN], evidence)
            ranked = np.flatnonzero(index_view.present)[
                np.lexsort((logits[index_view.present], scores[index_view.present]))
            ]
            logits[ranked] = np.sort(logits[ranked])
        located.sort(key=lambda match: -logits[match.subject])
        return cls(logits, scores, float(scores[logits.argmax()]), located)

    def candidates(self, among: np.ndarray, threshold: float) -> np.ndarray:
        """The few subjects of this mask that together reach the threshold, if there are such."""
        leaders = np.flatnonzero(among)[best_first(self.order[among], MAX_CANDIDATES)]
        leaders = leaders[self.scores[leaders] >= CANDIDATE_SHARE * self.confidence]
        return leaders if len(leaders) > 1 and self.scores[leaders].sum() >= threshold else leaders[:0]

    def with_boxes(self, boxes: list[Region], index_view: IndexView, threshold: float) -> Verdict:
        """A scene may be unlike any class as a whole, and still have sure boxes in it."""
        sure = [box for box in boxes if box.score >= threshold]
        if not sure:
            return self
        scores = self.scores.copy()
        for box in sure:
            subject = index_view.subject_of(box.class_id, box.image_id)
            scores[subject] = np.maximum(scores[subject], box.score)
        # Where the whole picture shows something known, it says better than a box what that is.
        if self.confidence >= threshold:
            scores = np.minimum(scores, self.confidence * (1 - 1e-9))
            scores[self.leader] = self.confidence
        order = np.where(index_view.present, np.log(scores + 1e-300), -np.inf)
        return replace(self, order=order, scores=scores, confidence=float(scores.max()))


def _trust_crops(logits: np.ndarray, classes: np.ndarray, evidence: Evidence) -> None:
    """A crop of an unlabelled image is that image, although so small a part of it wins few votes."""
    for match in evidence.matches:
        if match.fit.identical and not classes[match.subject]:
            overlay = evidence.query.overlay(match.row, match.fit)
            if overlay.enclosed >= CROP_ENCLOSED and overlay.agreement >= CROP_AGREEMENT:
                sure = np.log(NEAR_CERTAIN / (1 - NEAR_CERTAIN))
                logits[match.subject] = np.logaddexp(logits[match.subject], sure)


def _cap_unlabelled_images(logits: np.ndarray, classes: np.ndarray, evidence: Evidence) -> None:
    """Beside classes, an unlabelled image is the answer only if geometry finds the very same thing in it."""
    if np.isfinite(best := logits[classes].max(initial=-np.inf)):
        alike = ~classes
        alike[[match.subject for match in evidence.matches if match.fit.identical]] = False
        # Against the best class's probability, so that no such image is shown as likelier than it.
        limit = np.log(confidences(logits, classes)[classes].max() + 1e-300) - 1e-6
        logits[alike] = -np.logaddexp(-logits[alike], -min(limit, best))


def _rank_by_prominence(scores: np.ndarray, certain: list[VerifiedMatch], evidence: Evidence) -> None:
    """Of several things that are surely there, the one that the camera was aimed at leads."""
    extent = evidence.query.features(evidence.keypoint_stages[0]).extent
    subjects = [each.subject for each in sorted(certain, key=lambda each: -each.prominence(extent))]
    scores[subjects] = np.minimum.accumulate(scores[subjects]) - 1e-9 * np.arange(len(subjects))
