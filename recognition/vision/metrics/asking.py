"""Asks a recognizer about pictures whose answer is known."""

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
from recognition.vision.metrics.ranking import DEPTH, average_precision
from recognition.vision.metrics.regions import BoxCounts, count_boxes
from recognition.vision.recognizer import Recognizer
from recognition.vision.retrieval.index_view import NO_CLASS
from recognition.vision.settings import SearchOptions
from recognition.vision.stopwatch import Stopwatch


@dataclass(frozen=True)
class Reply:
    """`guess` is the best class. `offered` is whether it is named once `confidence` is enough."""

    guess: int | None = None
    confidence: float = 0.0
    offered: bool = False
    nearest: int | None = None
    """The image of that class that is most like the picture."""

    @classmethod
    def of(cls, answer: Answer) -> Reply:
        if not answer.classes:
            return cls()
        best = answer.classes[0]
        # Otherwise the background, or an unlabelled image, leads.
        leads = math.isclose(best.score, answer.confidence)
        return cls(best.id, answer.confidence, leads)

    def named_at(self, threshold: float) -> int | None:
        return self.guess if self.offered and self.confidence >= threshold else None


@dataclass(frozen=True)
class Marks:
    """`rank` is the true class's, from 1. `right_after` is whether a search cut off there had it first."""

    reply: Reply = Reply()
    rank: int | None = None
    precision: float = 0.0
    seconds: dict[str, float] = field(default_factory=dict)
    total_seconds: float = 0.0
    right_after: dict[str, bool] = field(default_factory=dict)
    boxes: BoxCounts | None = None
    if_unknown: Reply | None = None


class Examiner:
    """`sizes` has the images of each class that a search can name."""

    def __init__(self, recognizer: Recognizer, threshold: float | None = None) -> None:
        self.recognizer = recognizer
        self.index_view = index_view = recognizer.index_view
        self.options = SearchOptions(top=DEPTH, threshold=threshold)
        rows = index_view.live_rows
        classes = index_view.class_ids[index_view.owners[rows]].tolist()
        self.class_of = dict(zip(index_view.image_ids[rows].tolist(), classes, strict=True))
        self.sizes = Counter(each for each in classes if each not in (NO_CLASS, recognizer.background_class))
        self.images = sum(each != recognizer.background_class for each in classes)

    @property
    def can_forget(self) -> bool:
        """Hiding a class's images makes it unknown, unless a classifier has learned from them."""
        return self.recognizer.model.classifier is None and len(self.sizes) > 1

    def reply(self, picture: Picture) -> Reply:
        return Reply.of(self.recognizer.search(picture, self.options))

    def mark(self, picture: Picture, truth: int, boxes: Sequence[Box] = ()) -> Marks:
        if defect(picture):
            return Marks()
        started = time.perf_counter()
        query = Query.of(self.index_view, picture)
        answer = self.recognizer.answer(query, self.options)
        total_seconds = time.perf_counter() - started
        ranked = [each.id for each in answer.classes]
        hits = [self.class_of[image.id] == truth for image in answer.images]
        return Marks(
            reply=self._with_example(answer),
            rank=ranked.index(truth) + 1 if truth in ranked else None,
            precision=average_precision(hits, self.sizes[truth]),
            seconds=answer.seconds,
            total_seconds=total_seconds,
            right_after=self._right_after(query, answer, truth),
            boxes=count_boxes(answer.regions, boxes, picture.full_size) if boxes else None,
            if_unknown=self._if_unknown(query, truth) if self.can_forget else None,
        )

    def _with_example(self, answer: Answer) -> Reply:
        reply = Reply.of(answer)
        alike = (image.id for image in answer.images if self.class_of[image.id] == reply.guess)
        return replace(reply, nearest=next(alike, None))

    def _right_after(self, query: Query, answer: Answer, truth: int) -> dict[str, bool]:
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
        leads = Reply.of(answer).guess == truth
        return {stage.name: right.get(stage.name, leads) for stage in self.recognizer.stages}

    def _if_unknown(self, query: Query, truth: int) -> Reply:
        own = self.index_view.class_ids[self.index_view.owners] == truth
        return Reply.of(self.recognizer.without(own).answer(query, self.options))
