"""The tree paper's experiment: each scoring under each scheme, on trees of the paper's kind."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from recognition.vision.cascade.evidence import Evidence
from recognition.vision.cascade.query import Query
from recognition.vision.cascade.schemes import run_scheme
from recognition.vision.corpus import Corpus, Progress, part_of
from recognition.vision.features.registry import HEAD
from recognition.vision.retrieval.index_view import NO_CLASS, IndexView
from recognition.vision.retrieval.segment import Segment
from recognition.vision.settings import Scoring, TrainingSettings
from recognition.vision.stages.tree import KeypointStage, TreeStage
from recognition.vision.stopwatch import Stopwatch

SHAPE = {"branching": 10, "depth": 5, "min_members": 10}
PUBLISHED: tuple[Scoring, ...] = ("weighted_tfidf", "vocabulary_tree", "class_tfidf")
USING_ANSWERS = "cascade_using_answers"


@dataclass(frozen=True, eq=False)
class Forest:
    """SIFT's tree and SURF's, or whichever of them is in use."""

    trees: Sequence[TreeStage]
    index_view: IndexView

    @classmethod
    def as_published(cls, corpus: Corpus, settings: TrainingSettings, progress: Progress) -> Forest:
        names = [name for name in HEAD if name in settings.descriptors]
        shaped = settings.model_copy(update=SHAPE)
        trees = [
            KeypointStage.fit(name, corpus, shaped, part_of(progress, n / 2, (n + 1) / 2))
            for n, name in enumerate(names)
        ]
        classes = {example.image_id: example.class_id for example in corpus.examples}
        return cls(trees, IndexView.of([Segment.of(corpus, trees)], classes))

    def ranks(self, query: Query, truth: int, scoring: Scoring) -> Iterator[tuple[str, int]]:
        """The true class's rank under each scheme."""
        alone = {tree.name: self._rank(query, truth, scoring, [tree]) for tree in self.trees}
        yield from alone.items()
        if len(self.trees) > 1:
            yield "fused", self._rank(query, truth, scoring, self.trees)
            yield "cascade", self._rank(query, truth, scoring, self.trees, cascade=True)
            # The paper turns to SURF when SIFT was wrong, which only the answer can tell.
            yield USING_ANSWERS, min(alone.values())

    def _rank(
        self, query: Query, truth: int, scoring: Scoring, trees: Sequence[TreeStage], cascade: bool = False
    ) -> int:
        """A tie counts against the true class, so that a query with no votes is not right by luck."""
        order = run_scheme(Evidence(query, self.index_view, scoring), trees, cascade, Stopwatch()).order
        class_ids = self.index_view.class_ids
        return int(np.count_nonzero(order[class_ids != NO_CLASS] >= order[class_ids == truth][0]))
