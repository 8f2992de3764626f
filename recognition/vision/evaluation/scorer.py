"""Scores a recognizer on queries whose true class is known."""

import math
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from recognition.pictures.picture import Picture
from recognition.vision.answer import Answer
from recognition.vision.cascade.evidence import Evidence
from recognition.vision.cascade.query import Query
from recognition.vision.corpus import Box
from recognition.vision.evaluation.metrics import RANKING_LENGTH, BoxMatch, average_precision, match_boxes
from recognition.vision.localize.tiles import Detail
from recognition.vision.recognizer import Recognizer
from recognition.vision.retrieval.index_view import MASKED, NO_CLASS
from recognition.vision.settings import SearchOptions
from recognition.vision.stopwatch import Stopwatch

# Average precision follows the boxes below the threshold too, down to this confidence.
LOWEST_BOX_SCORE = 0.1


@dataclass(frozen=True)
class Prediction:
    """The best class. Unless it is `nameable`, a search refuses it at any threshold."""

    class_id: int | None = None
    confidence: float = 0.0
    nameable: bool = False
    nearest: int | None = None
    """The image of that class that is most like the picture."""

    def named_at(self, threshold: float) -> int | None:
        return self.class_id if self.nameable and self.confidence >= threshold else None


@dataclass(frozen=True)
class QueryResult:
    """`rank` is the true class's, from 1. `top1_by_stage` has top-1 for a search that ends at each stage.

    The times and `top1_by_stage` may be empty.
    """

    prediction: Prediction = Prediction()
    rank: int | None = None
    average_precision: float = 0.0
    seconds: dict[str, float] = field(default_factory=dict)
    total_seconds: float = 0.0
    top1_by_stage: dict[str, bool] = field(default_factory=dict)


@dataclass(frozen=True)
class BoxResult:
    """`matches` are at the search's threshold. `ranked` also has the less confident regions."""

    matches: list[BoxMatch]
    ranked: list[BoxMatch]


class QueryScorer:
    def __init__(self, recognizer: Recognizer, threshold: float | None = None) -> None:
        self.recognizer, self.index_view = recognizer, recognizer.index_view
        self.options = SearchOptions(top=RANKING_LENGTH, threshold=threshold)

    def class_sizes(self) -> Counter[int]:
        """The number of images of each class that a search can name."""
        sizes = zip(self.index_view.class_ids.tolist(), self.index_view.sizes.tolist(), strict=True)
        unnamed = (NO_CLASS, self.recognizer.background_class)
        return Counter({class_id: size for class_id, size in sizes if size and class_id not in unnamed})

    def query(self, picture: Picture) -> Query:
        return Query.of(self.index_view, picture)

    def predict(self, query: Query) -> Prediction:
        return self._prediction(self.recognizer.answer(query, self.options))

    def predict_with_class_hidden(self, query: Query, truth: int) -> Prediction:
        """This simulates an unknown thing, unless a classifier or a detector has learned the class."""
        hidden = self.recognizer.without(self._rows_of(truth))
        return self._prediction(hidden.answer(query, self.options))

    def score(self, query: Query, truth: int, by_stage: bool = True) -> QueryResult:
        started = time.perf_counter()
        answer = self.recognizer.answer(query, self.options)
        total_seconds = time.perf_counter() - started
        ranked, relevant = [each.id for each in answer.classes], self._images_of(truth)
        return QueryResult(
            prediction=self._prediction(answer),
            rank=ranked.index(truth) + 1 if truth in ranked else None,
            average_precision=average_precision([e.id in relevant for e in answer.images], len(relevant)),
            seconds=answer.seconds,
            total_seconds=total_seconds,
            top1_by_stage=self._top1_by_stage(query, answer, truth) if by_stage else {},
        )

    def score_boxes(self, query: Query, boxes: Sequence[Box], detail: Detail) -> BoxResult:
        lenient = SearchOptions(threshold=LOWEST_BOX_SCORE)
        answers = (self.recognizer.answer(query, options, detail) for options in (self.options, lenient))
        return BoxResult(
            *(match_boxes(each.regions, boxes, query.view.picture.full_size) for each in answers)
        )

    def _rows_of(self, class_id: int) -> np.ndarray:
        owners = self.index_view.owners
        return np.asarray((self.index_view.class_ids[owners] == class_id) & (owners != MASKED))

    def _images_of(self, class_id: int) -> set[int]:
        return set(self.index_view.image_ids[self._rows_of(class_id)].tolist())

    def _prediction(self, answer: Answer) -> Prediction:
        if not answer.classes:
            return Prediction()
        best, members = answer.classes[0], self._images_of(answer.classes[0].id)
        nearest = next((image.id for image in answer.images if image.id in members), None)
        # If the two scores differ, the background or an unlabelled image leads.
        return Prediction(best.id, answer.confidence, math.isclose(best.score, answer.confidence), nearest)

    def _top1_by_stage(self, query: Query, answer: Answer, truth: int) -> dict[str, bool]:
        class_ids, stages = self.index_view.class_ids, self.recognizer.stages
        evidence = Evidence(query, self.index_view, self.recognizer.model.settings.scoring)
        named = (class_ids != NO_CLASS) & (class_ids != self.recognizer.background_class)
        ran = [stage.name for stage in stages if stage.name in answer.seconds]
        early = {
            name: bool(class_ids[np.where(named, verdict.order, -np.inf).argmax()] == truth)
            for name, (verdict, _) in zip(
                ran[:-1], self.recognizer.cascade(evidence, Stopwatch()), strict=False
            )
        }
        is_right = [each.id for each in answer.classes[:1]] == [truth]
        return {stage.name: early.get(stage.name, is_right) for stage in stages}
