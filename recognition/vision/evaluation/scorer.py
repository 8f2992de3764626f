"""Scores a recognizer on queries whose true class is known."""

import math
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from recognition.pictures.picture import Picture
from recognition.pictures.usability import defect
from recognition.vision.answer import Answer
from recognition.vision.cascade.evidence import Evidence
from recognition.vision.cascade.query import Query
from recognition.vision.corpus import Box
from recognition.vision.evaluation.metrics import RANKING_LENGTH, BoxCounts, average_precision, count_boxes
from recognition.vision.recognizer import Recognizer
from recognition.vision.retrieval.index_view import NO_CLASS
from recognition.vision.settings import SearchOptions
from recognition.vision.stopwatch import Stopwatch


@dataclass(frozen=True)
class Prediction:
    """The best class. Unless it is `nameable`, a search refuses it at any threshold."""

    class_id: int | None = None
    confidence: float = 0.0
    nameable: bool = False
    nearest: int | None = None
    """The image of that class that is most like the picture."""

    @classmethod
    def of(cls, answer: Answer) -> Prediction:
        if not answer.classes:
            return cls()
        best = answer.classes[0]
        # Otherwise the background, or an unlabelled image, leads.
        leads = math.isclose(best.score, answer.confidence)
        return cls(best.id, answer.confidence, leads)

    def named_at(self, threshold: float) -> int | None:
        return self.class_id if self.nameable and self.confidence >= threshold else None


@dataclass(frozen=True)
class QueryResult:
    """`rank` is the true class's, from 1. `top1_by_stage` has top-1 for a search that ends at each stage."""

    prediction: Prediction = Prediction()
    rank: int | None = None
    average_precision: float = 0.0
    seconds: dict[str, float] = field(default_factory=dict)
    total_seconds: float = 0.0
    top1_by_stage: dict[str, bool] = field(default_factory=dict)
    boxes: BoxCounts | None = None
    with_class_hidden: Prediction | None = None


class QueryScorer:
    """`sizes` has the images of each class that a search can name."""

    def __init__(self, recognizer: Recognizer, threshold: float | None = None) -> None:
        self.recognizer = recognizer
        self.index_view = index_view = recognizer.index_view
        self.options = SearchOptions(top=RANKING_LENGTH, threshold=threshold)
        rows = index_view.live_rows
        classes = index_view.class_ids[index_view.owners[rows]].tolist()
        self.class_of = dict(zip(index_view.image_ids[rows].tolist(), classes, strict=True))
        self.sizes = Counter(each for each in classes if each not in (NO_CLASS, recognizer.background_class))
        self.images = sum(each != recognizer.background_class for each in classes)

    @property
    def can_hide_classes(self) -> bool:
        """Hiding a class's images makes it unknown, unless a classifier has learned from them."""
        return self.recognizer.model.classifier is None and len(self.sizes) > 1

    def predict(self, picture: Picture) -> Prediction:
        return Prediction.of(self.recognizer.search(picture, self.options))

    def score(self, picture: Picture, truth: int, boxes: Sequence[Box] = ()) -> QueryResult:
        if defect(picture):
            return QueryResult()
        started = time.perf_counter()
        query = Query.of(self.index_view, picture)
        answer = self.recognizer.answer(query, self.options)
        total_seconds = time.perf_counter() - started
        ranked = [each.id for each in answer.classes]
        hits = [self.class_of[image.id] == truth for image in answer.images]
        return QueryResult(
            prediction=self._with_example(answer),
            rank=ranked.index(truth) + 1 if truth in ranked else None,
            average_precision=average_precision(hits, self.sizes[truth]),
            seconds=answer.seconds,
            total_seconds=total_seconds,
            top1_by_stage=self._top1_by_stage(query, answer, truth),
            boxes=count_boxes(answer.regions, boxes, picture.full_size) if boxes else None,
            with_class_hidden=self._with_class_hidden(query, truth) if self.can_hide_classes else None,
        )

    def _with_example(self, answer: Answer) -> Prediction:
        prediction = Prediction.of(answer)
        alike = (image.id for image in answer.images if self.class_of[image.id] == prediction.class_id)
        return replace(prediction, nearest=next(alike, None))

    def _top1_by_stage(self, query: Query, answer: Answer, truth: int) -> dict[str, bool]:
        right = {}
        verdicts = self.recognizer.cascade(
            Evidence(query, self.index_view, self.recognizer.model.settings.scoring), Stopwatch()
        )
        named = np.isin(self.index_view.class_ids, list(self.sizes))
        ran = [stage.name for stage in self.recognizer.stages if stage.name in answer.seconds]
        for name, (verdict, _) in zip(ran[:-1], verdicts, strict=False):
            right[name] = bool(
                self.index_view.class_ids[np.where(named, verdict.order, -np.inf).argmax()] == truth
            )
        leads = Prediction.of(answer).class_id == truth
        return {stage.name: right.get(stage.name, leads) for stage in self.recognizer.stages}

    def _with_class_hidden(self, query: Query, truth: int) -> Prediction:
        own = self.index_view.class_ids[self.index_view.owners] == truth
        return Prediction.of(self.recognizer.without(own).answer(query, self.options))
