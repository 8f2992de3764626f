"""Finds label errors by leave-one-group-out prediction."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from recognition.vision.cascade.evidence import Evidence
from recognition.vision.cascade.query import Query
from recognition.vision.cascade.trials import held_out
from recognition.vision.corpus import Corpus, Example
from recognition.vision.recognizer import Recognizer
from recognition.vision.retrieval.index_view import NO_CLASS, IndexView
from recognition.vision.stages.base import only
from recognition.vision.stages.tree import KeypointStage
from recognition.vision.stopwatch import Stopwatch


@dataclass(frozen=True)
class LabelCheck:
    """`log_odds` is of `predicted` against the label; None if the class has no other group."""

    image_id: int
    label: int
    predicted: int
    confidence: float
    log_odds: float | None
    nearest: int


class LabelAuditor:
    """The model has seen these images, so these predictions are advice and never a measure of accuracy."""

    def __init__(self, recognizer: Recognizer, corpus: Corpus) -> None:
        self.recognizer, self.index_view, self.corpus = recognizer, recognizer.index_view, corpus

    def held_out(self, examples: Sequence[Example]) -> Iterator[tuple[Example, IndexView]]:
        """The arguments of `check` for each of them."""
        return held_out(self.index_view, self.corpus.examples, examples)

    def check(self, example: Example, index_view: IndexView) -> LabelCheck | None:
        """None if the image is unlabelled, or there is nothing else to compare it with."""
        classes = index_view.present & (index_view.class_ids != NO_CLASS)
        if example.class_id is None or not classes.any():
            return None
        query = Query.stored(self.index_view, self.corpus.store, example.image_id)
        # Whatever the model's own scoring: the published ones recount the whole index for each mask.
        evidence = Evidence(query, index_view, "signatures")
        for verdict, is_last in self.recognizer.cascade(evidence, Stopwatch()):
            if is_last and index_view.class_ids[verdict.leader] == example.class_id:
                break
        best = int(np.where(classes, verdict.order, -np.inf).argmax())
        own = verdict.order[classes & (index_view.class_ids == example.class_id)]
        nearest = np.where(index_view.owners == best, evidence.image_scores, -np.inf).argmax()
        return LabelCheck(
            image_id=example.image_id,
            label=example.class_id,
            predicted=int(index_view.class_ids[best]),
            confidence=float(verdict.scores[best]),
            log_odds=float(verdict.order[best] - own[0]) if len(own) else None,
            nearest=int(index_view.image_ids[nearest]),
        )

    def keypoints(self) -> dict[int, int]:
        """For each image, the most points that any detector found in it. Empty if the model uses none."""
        stages = only(KeypointStage, self.recognizer.stages)
        if not stages:
            return {}
        counts = np.max([self.index_view.feature_counts(stage.name)[0] for stage in stages], axis=0)
        rows = self.index_view.live_rows
        return dict(zip(self.index_view.image_ids[rows].tolist(), counts[rows].tolist(), strict=True))
