"""Turns a verdict into an answer, under the threshold that was chosen."""

from dataclasses import replace

import numpy as np

from recognition.vision.answer import Answer, Ranked, Reason, Region
from recognition.vision.cascade.evidence import Evidence
from recognition.vision.cascade.outlines import outlines
from recognition.vision.cascade.verdict import Verdict
from recognition.vision.localize.boxes import covers
from recognition.vision.ranking import best_first
from recognition.vision.retrieval.index_view import NO_CLASS, IndexView


def answer_of(
    evidence: Evidence,
    verdict: Verdict,
    checked: list[Region],
    boxes: list[Region],
    categories: np.ndarray,
    background_class: int | None,
    threshold: float,
    top: int,
) -> Answer:
    """`checked` regions prevail over the verdict's outlines, and other `boxes` yield to them."""
    index_view = evidence.index_view
    class_ids, image_ids = index_view.class_ids, index_view.image_ids
    nameable = index_view.present & (class_ids != background_class)
    named = nameable & (class_ids != NO_CLASS)
    ranked = np.flatnonzero(named)[best_first(verdict.order[named], top)]
    rows, scores = _ranked_images(evidence, verdict, nameable, top)
    reason: Reason | None = None
    candidates = ranked[:0]
    if verdict.confidence < threshold:
        candidates = verdict.candidates(named, threshold) if named[verdict.leader] else candidates
        reason = "ambiguous" if len(candidates) else "unconvincing"
    elif not nameable[verdict.leader]:
        reason = "background"
    certain = nameable & (verdict.scores >= threshold)
    certain[verdict.leader] |= reason in (None, "ambiguous")
    checked, boxes = (_with_class_scores(each, verdict, index_view, threshold) for each in (checked, boxes))
    # Another example of a kind says little of where this one is, and a detector's box says more.
    certain &= ~(categories & np.isin(class_ids, [box.class_id for box in boxes if box.class_id is not None]))
    located = [
        s for s in verdict.located if certain[s.subject] and (s.fit.identical or not categories[s.subject])
    ]
    outlined = outlines(evidence, located, verdict.scores)
    outlined = [each for each in outlined if not any(_is_in_the_way(each, other) for other in checked)]
    boxes = [box for box in boxes if not any(_is_the_same_thing(box, other) for other in outlined + checked)]
    return Answer(
        match_class=int(class_ids[verdict.leader]) if named[verdict.leader] and not reason else None,
        match_image=None if reason else int(image_ids[rows[0]]),
        reason=reason,
        confidence=verdict.confidence,
        classes=[Ranked(int(class_ids[subject]), float(verdict.scores[subject])) for subject in ranked],
        candidates=class_ids[candidates].tolist(),
        images=[Ranked(*each) for each in zip(image_ids[rows].tolist(), scores.tolist(), strict=True)],
        regions=sorted(checked + outlined + boxes, key=lambda region: -region.score),
        inliers={int(image_ids[s.row]): s.fit.inliers for s in evidence.matches if s.fit.convincing},
    )


def _overlap(first: Region, second: Region) -> bool:
    return covers(*np.array([[first.box], [second.box]])).item() >= 0.5


def _is_the_same_thing(first: Region, second: Region) -> bool:
    return first.class_id == second.class_id and _overlap(first, second)


def _is_in_the_way(outline: Region, checked: Region) -> bool:
    """Whatever checked one place of a class has weighed all its outlines."""
    return (outline.class_id is not None and outline.class_id == checked.class_id) or _overlap(
        outline, checked
    )


def _with_class_scores(
    boxes: list[Region], verdict: Verdict, index_view: IndexView, threshold: float
) -> list[Region]:
    """One thing has one confidence: a subject's best box has the subject's, and no other box has more."""
    kept, taken = [], set()
    for box in sorted(boxes, key=lambda box: -box.score):
        score = box.score
        for subject in index_view.subject_of(box.class_id, box.image_id).tolist():
            score = float(
                min(score, verdict.scores[subject]) if subject in taken else verdict.scores[subject]
            )
            taken.add(subject)
        kept.append(replace(box, score=score))
    return [box for box in kept if box.score >= threshold]


def _ranked_images(
    evidence: Evidence, verdict: Verdict, nameable: np.ndarray, top: int
) -> tuple[np.ndarray, np.ndarray]:
    """An image has its subject's score, less up to half for being unlike the subject's best image."""
    index_view = evidence.index_view
    rows = index_view.live_rows[nameable[index_view.owners[index_view.live_rows]]]
    owners = index_view.owners[rows]
    best = index_view.best_of_subjects(evidence.image_scores)[owners]
    shares = (1 + (evidence.image_scores[rows] + 1e-9) / (best + 1e-9)) / 2
    chosen = best_first(verdict.order[owners] + np.log(shares), top)
    # Odds set the order, since they still differ where confidences have all reached 1.
    return rows[chosen], np.minimum.accumulate(verdict.scores[owners[chosen]] * shares[chosen])
