"""Searches the collection with its own images, to see what cues look like when the answer is known.

Each query is tried twice: with its group left out of the index, and with its whole class left out,
which makes it a picture of something unknown. Its look-alikes stay in, as they would for a new product.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from recognition.system.cores import thread_pool
from recognition.vision.cascade.augmentation import augmented_copy
from recognition.vision.cascade.evidence import Evidence
from recognition.vision.cascade.query import Query
from recognition.vision.classify.sampling import even_sample, group_counts
from recognition.vision.corpus import Corpus, Example, Progress
from recognition.vision.ranking import best_first
from recognition.vision.retrieval.index_view import NO_CLASS, IndexView
from recognition.vision.settings import Scoring
from recognition.vision.stages.base import Cues, Stage, only
from recognition.vision.stages.classifier import ClassifierStage

QUERIES = (300, 900)
FEW_QUERIES = 40
CANDIDATES_PER_STAGE = 20
NOT_AMONG_THEM = -1
AT_ONCE = 32
LOOKALIKE_SAMPLE, LOOKALIKE_INLIERS = 100, 20
MANY_STUDIO_PICTURES = 8


@dataclass(frozen=True)
class Trial:
    """Each stage's cues for the leading subjects, and which of these was right.

    `stored` is how many images the query's class had to be found by, and `confirmed` whether geometry found
    the very same thing in one.
    """

    cues: dict[str, Cues]
    truth: int
    class_id: int
    stored: int
    augmented: bool = False
    confirmed: bool = False

    @property
    def known(self) -> bool:
        return self.stored > 0

    @property
    def candidates(self) -> int:
        return next(len(cue) for of_stage in self.cues.values() for cue in of_stage.values())


@dataclass(frozen=True, eq=False)
class Trials:
    """The index view's rows must be the corpus's examples, in order."""

    corpus: Corpus
    index_view: IndexView
    stages: Sequence[Stage]
    scoring: Scoring

    def run(self, seed: int, progress: Progress, augment: bool) -> list[Trial]:
        """With `augment`, augmented copies make up for a lack of real ones."""
        rng = np.random.default_rng(seed)
        real, singletons = self._choose(rng)
        singletons = even_sample(singletons, max(0, FEW_QUERIES - len(real)) if augment else 0, rng)
        trials = [
            trial
            for example in singletons
            for trial in self.ask(
                self._augmented(example, rng), example.class_id, self.index_view, augmented=True
            )
        ]

        def attempt(example: Example, index_view: IndexView) -> list[Trial]:
            query = Query.stored(self.index_view, self.corpus.store, example.image_id)
            return list(self.ask(query, example.class_id, index_view))

        waiting = held_out(self.index_view, self.corpus.examples, real)
        # No other part of a training can run beside this one, so it takes a second core itself.
        with thread_pool(2) as pool:
            for done in range(0, len(real), AT_ONCE):
                progress(done / len(real))
                for found in pool.map(attempt, *zip(*islice(waiting, AT_ONCE), strict=True)):
                    trials += found
        return trials

    def share_with_lookalikes(self, seed: int) -> float:
        """Of the labelled images, how many have many points in common with an image of another class."""
        labelled = [example for example in self.corpus.examples if example.class_id is not None]
        found = []
        for example in even_sample(labelled, LOOKALIKE_SAMPLE, np.random.default_rng(seed)):
            class_ids = self.index_view.class_ids[self.index_view.owners]
            unlike = (class_ids == example.class_id) | (class_ids == NO_CLASS)
            if not unlike.all():
                query = Query.stored(self.index_view, self.corpus.store, example.image_id)
                evidence = Evidence(query, self.index_view.without(unlike), self.scoring)
                evidence.add(self.stages[0])
                found.append(any(each.fit.inliers >= LOOKALIKE_INLIERS for each in evidence.matches))
        return float(np.mean(found or 0))

    def _choose(self, rng: np.random.Generator) -> tuple[list[Example], list[Example]]:
        """The images that can stand for a query, and the labelled ones that cannot."""
        groups = group_counts(self.corpus.examples)
        # A product's few studio pictures find each other far more easily than a photo finds them.
        needed = np.where(self.index_view.studio, MANY_STUDIO_PICTURES, 2).tolist()
        real: list[Example] = []
        singletons: list[Example] = []
        for example, count in zip(self.corpus.examples, needed, strict=True):
            if example.class_id is not None:
                (real if groups[example.class_id] >= count else singletons).append(example)
        for stage in only(ClassifierStage, self.stages):
            scored, modelled = (
                set(ids.tolist()) for ids in (stage.held_out.image_ids, stage.classifier.class_ids)
            )
            real = [e for e in real if e.image_id in scored or e.class_id not in modelled]
        # Close calls between classes are rare, so a large collection spends more trials on them.
        count = int(np.clip(len(real) // 2, *QUERIES))
        return even_sample(real, count, rng), singletons

    def _augmented(self, example: Example, rng: np.random.Generator) -> Query:
        other = self.corpus.examples[int(rng.integers(len(self.corpus.examples)))]
        pictures = (self.corpus.store.picture(each.image_id) for each in (example, other))
        return Query.of(self.index_view, augmented_copy(next(pictures), next(pictures), rng))

    def ask(
        self, query: Query, class_id: int | None, index_view: IndexView, augmented: bool = False
    ) -> Iterator[Trial]:
        """With the class's images if `index_view` has any, and without them."""
        assert class_id is not None
        own = index_view.class_ids == class_id
        without_class = index_view.without(own[index_view.labels])
        for asked in [index_view, without_class] if index_view.present[own].any() else [without_class]:
            if (asked.present & (asked.class_ids != NO_CLASS)).any():
                evidence = Evidence(query, asked, self.scoring, as_unknown=asked is without_class)
                cues, truth = _leading({stage.name: evidence.add(stage) for stage in self.stages}, asked, own)
                confirmed = any(seen.fit.identical and own[seen.subject] for seen in evidence.matches)
                yield Trial(cues, truth, class_id, int(asked.sizes[own].sum()), augmented, confirmed)


def _leading(cues: dict[str, Cues], index_view: IndexView, own: np.ndarray) -> tuple[dict[str, Cues], int]:
    # An unlabelled image may well show the same thing, so it is neither right nor wrong.
    eligible = np.flatnonzero(index_view.present & (index_view.class_ids != NO_CLASS))
    leaders = [
        best_first(np.sum(list(of_stage.values()), axis=0)[eligible], CANDIDATES_PER_STAGE)
        for of_stage in cues.values()
    ]
    candidates = eligible[np.unique(np.concatenate(leaders))]
    kept = {
        stage: {name: cue[candidates] for name, cue in of_stage.items()} for stage, of_stage in cues.items()
    }
    return kept, int(own[candidates].argmax()) if own[candidates].any() else NOT_AMONG_THEM


FOLDS = 8


def held_out(
    index_view: IndexView, everything: Sequence[Example], asked: Sequence[Example]
) -> Iterator[tuple[Example, IndexView]]:
    """Each of `asked`, in some order, with a view that lacks its group and is not fitted to its fold."""
    group_of = {example.image_id: example.group for example in everything}
    groups = np.array([group_of.get(image_id, -1) for image_id in index_view.image_ids.tolist()])
    in_turn = dict.fromkeys(example.group for example in sorted(asked, key=lambda each: each.class_id or 0))
    folds = {group: turn % FOLDS for turn, group in enumerate(in_turn)}
    for fold in range(FOLDS):
        members = [example for example in asked if folds[example.group] == fold]
        unfitted = index_view.unfitted_to(np.isin(groups, [example.group for example in members]))
        for example in members:
            yield example, unfitted.without(groups == example.group)
