"""The tree paper's experiment: each scoring under each scheme, on trees of the paper's kind."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from recognition.pictures.picture import Picture
from recognition.vision.cascade.evidence import Evidence
from recognition.vision.cascade.query import Query
from recognition.vision.cascade.schemes import run_scheme
from recognition.vision.corpus import Corpus, Progress, part_of
from recognition.vision.errors import TrainingError
from recognition.vision.evaluation.metrics import RANKING_LENGTH, REPORTED_TOP_K
from recognition.vision.features.registry import HEAD
from recognition.vision.recognizer import Recognizer
from recognition.vision.retrieval.index_view import NO_CLASS, IndexView
from recognition.vision.retrieval.segment import Segment
from recognition.vision.settings import Scoring, SearchOptions, TrainingSettings
from recognition.vision.stages.tree import KeypointStage, TreeStage
from recognition.vision.stopwatch import Stopwatch

PUBLISHED_SCORINGS: tuple[Scoring, ...] = ("weighted_tfidf", "vocabulary_tree", "class_tfidf")


class TreeComparison:
    """Trains the paper's trees on `corpus`, to compare them with `recognizer`, trained on the same."""

    SHAPE = {"branching": 10, "depth": 5, "min_members": 10}
    DEFAULT_SEARCH = ("default", "default")

    def __init__(self, recognizer: Recognizer, corpus: Corpus, progress: Progress) -> None:
        model, self.recognizer = recognizer.model, recognizer
        self.published = Forest.train(corpus, model.settings.model_copy(update=self.SHAPE), progress)
        self.own = Forest([tree for tree in model.trees if tree.name in HEAD], recognizer.index_view)

    def ranks(self, picture: Picture, truth: int) -> Iterator[tuple[tuple[str, str], int]]:
        """The true class's rank for each (scheme, scoring)."""
        extract = cache(lambda extractor: extractor.extract(picture))
        query = Query(self.published.index_view, lambda: picture, extract)
        for scoring in PUBLISHED_SCORINGS:
            yield from self.published.ranks(query, truth, scoring)
        query = Query(self.own.index_view, lambda: picture, extract)
        yield from self.own.ranks(query, truth, "signatures")
        listed = [
            each.id for each in self.recognizer.answer(query, SearchOptions(top=REPORTED_TOP_K)).classes
        ]
        yield self.DEFAULT_SEARCH, listed.index(truth) + 1 if truth in listed else RANKING_LENGTH


@dataclass(frozen=True, eq=False)
class Forest:
    """SIFT's tree and SURF's, or whichever of them is in use."""

    trees: Sequence[TreeStage]
    index_view: IndexView

    @classmethod
    def train(cls, corpus: Corpus, settings: TrainingSettings, progress: Progress) -> Forest:
        names = [name for name in HEAD if name in settings.descriptors]
        if not names:
            raise TrainingError("The table needs SIFT or SURF, and this version uses neither.")
        trees = [
            KeypointStage.fit(name, corpus, settings, part_of(progress, n / 2, (n + 1) / 2))
            for n, name in enumerate(names)
        ]
        classes = {example.image_id: example.class_id for example in corpus.examples}
        return cls(trees, IndexView.of([Segment.of(corpus, trees)], classes))

    def ranks(self, query: Query, truth: int, scoring: Scoring) -> Iterator[tuple[tuple[str, str], int]]:
        alone: dict[tuple[str, str], int] = {
            (tree.name, scoring): self._rank(query, truth, scoring, [tree]) for tree in self.trees
        }
        yield from alone.items()
        if len(self.trees) > 1:
            yield ("fused", scoring), self._rank(query, truth, scoring, self.trees)
            yield ("cascade", scoring), self._rank(query, truth, scoring, self.trees, cascade=True)
            # The paper turns to SURF when SIFT was wrong, which only the answer can tell.
            yield ("cascade_using_answers", scoring), min(alone.values())

    def _rank(
        self, query: Query, truth: int, scoring: Scoring, trees: Sequence[TreeStage], cascade: bool = False
    ) -> int:
        """A tie counts against the true class, so that a query with no votes is not right by luck."""
        order = run_scheme(Evidence(query, self.index_view, scoring), trees, cascade, Stopwatch()).order
        class_ids = self.index_view.class_ids
        return int(np.count_nonzero(order[class_ids != NO_CLASS] >= order[class_ids == truth][0]))
