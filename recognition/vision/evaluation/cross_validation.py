"""Leave-one-group-out cross-validation of a trained model, with no second training.

An image is searched for with its group masked out of the index. The embeddings' whitening is fitted again
without its fold, and a classifier answers with the out-of-fold scores that it kept. The detector has no such
scores, so it is switched off. The vocabulary and the few dozen fusion weights stay as trained.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from recognition.vision.cascade.evidence import Evidence
from recognition.vision.cascade.query import Query
from recognition.vision.cascade.trials import held_out
from recognition.vision.classify.sampling import group_counts
from recognition.vision.corpus import Corpus, Example
from recognition.vision.evaluation.scorer import Prediction, QueryResult, QueryScorer
from recognition.vision.recognizer import Recognizer
from recognition.vision.retrieval.index_view import NO_CLASS, IndexView
from recognition.vision.stages.base import Stage, only
from recognition.vision.stages.classifier import ClassifierStage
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


class CrossValidator:
    def __init__(self, recognizer: Recognizer, corpus: Corpus) -> None:
        self.recognizer, self.corpus = recognizer, corpus
        self.stages_for_unknown = [_as_if_unknown(stage) for stage in recognizer.stages]

    def testable(self) -> list[Example]:
        """The images whose class has another group, and that no classifier would simply remember."""
        groups, trained = group_counts(self.corpus.examples), set(self.recognizer.model.image_ids.tolist())
        examples = [e for e in self.corpus.examples if e.class_id is not None and groups[e.class_id] > 1]
        for stage in only(ClassifierStage, self.recognizer.stages):
            modelled = stage.classifier.class_ids
            unscored = trained.difference(stage.held_out.image_ids.tolist())
            examples = [e for e in examples if e.image_id not in unscored or e.class_id not in modelled]
        return examples

    def held_out(self, examples: Sequence[Example]) -> Iterator[HeldOutImage]:
        """Each of these labelled images, fold by fold."""
        for example, index_view in held_out(self.recognizer.index_view, self.corpus.examples, examples):
            yield HeldOutImage(self, example, index_view)

    def studio_images(self) -> set[int]:
        index_view = self.recognizer.index_view
        return set(index_view.image_ids[index_view.studio].tolist())

    def keypoints(self) -> dict[int, int]:
        """For each image, the most points that any detector found in it. Empty if the model uses none."""
        index_view, stages = self.recognizer.index_view, only(KeypointStage, self.recognizer.stages)
        if not stages:
            return {}
        counts = np.max([index_view.feature_counts(stage.name)[0] for stage in stages], axis=0)
        rows = index_view.live_rows
        return dict(zip(index_view.image_ids[rows].tolist(), counts[rows].tolist(), strict=True))


class HeldOutImage:
    """One labelled image as a query. Its features come from the cache, and are matched once for all uses."""

    def __init__(self, validator: CrossValidator, example: Example, index_view: IndexView) -> None:
        assert example.class_id is not None
        self.validator, self.example, self.label = validator, example, example.class_id
        model = replace(validator.recognizer.model, detector=None)
        self.recognizer = replace(validator.recognizer, model=model, index_view=index_view)
        self.query = Query.stored(validator.recognizer.index_view, validator.corpus.store, example.image_id)

    def score(self, timed: bool) -> QueryResult:
        result = QueryScorer(self.recognizer).score(self.query, self.label)
        if not timed:
            return replace(result, seconds={}, total_seconds=0)
        # Cached features take no time, so the times are those of a whole search from the pixels.
        scorer = QueryScorer(replace(self.recognizer, model=self.validator.recognizer.model))
        whole = scorer.score(scorer.query(self.query.view.picture), self.label, by_stage=False)
        return replace(result, seconds=whole.seconds, total_seconds=whole.total_seconds)

    def predict(self) -> Prediction:
        return QueryScorer(self.recognizer).predict(self.query)

    def predict_with_class_hidden(self) -> Prediction:
        recognizer = replace(self.recognizer, stages=self.validator.stages_for_unknown)
        return QueryScorer(recognizer).predict_with_class_hidden(self.query, self.label)

    def check_label(self) -> LabelCheck | None:
        """None if there is nothing else to compare the image with."""
        index_view = self.recognizer.index_view
        classes = index_view.present & (index_view.class_ids != NO_CLASS)
        if not classes.any():
            return None
        # Whatever the model's own scoring: the published ones recount the whole index for each mask.
        evidence = Evidence(self.query, index_view, "signatures")
        for verdict, is_last in self.recognizer.cascade(evidence, Stopwatch()):
            if is_last and index_view.class_ids[verdict.leader] == self.label:
                break
        best = int(np.where(classes, verdict.order, -np.inf).argmax())
        own = verdict.order[classes & (index_view.class_ids == self.label)]
        nearest = np.where(index_view.owners == best, evidence.image_scores, -np.inf).argmax()
        return LabelCheck(
            image_id=self.example.image_id,
            label=self.label,
            predicted=int(index_view.class_ids[best]),
            confidence=float(verdict.scores[best]),
            log_odds=float(verdict.order[best] - own[0]) if len(own) else None,
            nearest=int(index_view.image_ids[nearest]),
        )


def _as_if_unknown(stage: Stage) -> Stage:
    """A classifier then answers with the scores from a fit that lacked the image's whole class."""
    if not isinstance(stage, ClassifierStage):
        return stage
    return replace(stage, held_out=replace(stage.held_out, scores=stage.held_out.unknown_scores))
