"""Searches the collection with its own images, to see what cues look like when the answer is known.

Each query is tried twice: with its group left out of the index, and with its whole class left out,
which makes it a picture of something unknown. Its look-alikes stay in, as they would for a new product.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from recognition.system.cores import thread_pool
from recognition.vision.cascade.evidence import Evidence
from recognition.vision.cascade.held_out import held_out
from recognition.vision.cascade.query import Query
from recognition.vision.cascade.snapshots import snapshot
from recognition.vision.classify.sampling import even_sample, group_counts
from recognition.vision.corpus import Corpus, Example, Progress
from recognition.vision.ranking import best_first
from recognition.vision.retrieval.catalog import NO_CLASS, Catalog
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
    imitated: bool = False
    confirmed: bool = False

    @property
    def known(self) -> bool:
        return self.stored > 0

    @property
    def candidates(self) -> int:
        return next(len(cue) for of_stage in self.cues.values() for cue in of_stage.values())


@dataclass(frozen=True, eq=False)
class Trials:
    """The catalog's rows must be the corpus's examples, in order."""

    corpus: Corpus
    catalog: Catalog
    stages: Sequence[Stage]
    scoring: Scoring

    def run(self, seed: int, progress: Progress, imitate: bool) -> list[Trial]:
        """With `imitate`, imitated photos make up for a lack of real ones."""
        rng = np.random.default_rng(seed)
        real, lonely = self._choose(rng)
        lonely = even_sample(lonely, max(0, FEW_QUERIES - len(real)) if imitate else 0, rng)
        trials = [
            trial
            for example in lonely
            for trial in self.ask(self._imitate(example, rng), example.class_id, self.catalog, imitated=True)
        ]

        def attempt(example: Example, catalog: Catalog) -> list[Trial]:
            query = Query.stored(self.catalog, self.corpus.store, example.image_id)
            return list(self.ask(query, example.class_id, catalog))

        waiting = held_out(self.catalog, self.corpus.examples, real)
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
            class_ids = self.catalog.class_ids[self.catalog.owners]
            unlike = (class_ids == example.class_id) | (class_ids == NO_CLASS)
            if not unlike.all():
                query = Query.stored(self.catalog, self.corpus.store, example.image_id)
                evidence = Evidence(query, self.catalog.without(unlike), self.scoring)
                evidence.add(self.stages[0])
                found.append(any(each.fit.inliers >= LOOKALIKE_INLIERS for each in evidence.sightings))
        return float(np.mean(found or 0))

    def _choose(self, rng: np.random.Generator) -> tuple[list[Example], list[Example]]:
        """The images that can stand for a query, and the labelled ones that cannot."""
        groups = group_counts(self.corpus.examples)
        # A product's few studio pictures find each other far more easily than a photo finds them.
        needed = np.where(self.catalog.studio, MANY_STUDIO_PICTURES, 2).tolist()
        real: list[Example] = []
        lonely: list[Example] = []
        for example, count in zip(self.corpus.examples, needed, strict=True):
            if example.class_id is not None:
                (real if groups[example.class_id] >= count else lonely).append(example)
        for stage in only(ClassifierStage, self.stages):
            scored, modelled = (
                set(ids.tolist()) for ids in (stage.held_out.image_ids, stage.classifier.class_ids)
            )
            real = [e for e in real if e.image_id in scored or e.class_id not in modelled]
        # Close calls between classes are rare, so a large collection spends more trials on them.
        count = int(np.clip(len(real) // 2, *QUERIES))
        return even_sample(real, count, rng), lonely

    def _imitate(self, example: Example, rng: np.random.Generator) -> Query:
        other = self.corpus.examples[int(rng.integers(len(self.corpus.examples)))]
        pictures = (self.corpus.store.picture(each.image_id) for each in (example, other))
        return Query.of(self.catalog, snapshot(next(pictures), next(pictures), rng))

    def ask(
        self, query: Query, class_id: int | None, catalog: Catalog, imitated: bool = False
    ) -> Iterator[Trial]:
        """With the class's images if `catalog` has any, and without them."""
        assert class_id is not None
        own = catalog.class_ids == class_id
        unknowing = catalog.without(own[catalog.labels])
        for asked in [catalog, unknowing] if catalog.present[own].any() else [unknowing]:
            if (asked.present & (asked.class_ids != NO_CLASS)).any():
                evidence = Evidence(query, asked, self.scoring, as_unknown=asked is unknowing)
                cues, truth = _leading({stage.name: evidence.add(stage) for stage in self.stages}, asked, own)
                confirmed = any(seen.fit.identical and own[seen.subject] for seen in evidence.sightings)
                yield Trial(cues, truth, class_id, int(asked.sizes[own].sum()), imitated, confirmed)


def _leading(cues: dict[str, Cues], catalog: Catalog, own: np.ndarray) -> tuple[dict[str, Cues], int]:
    # An unlabelled image may well show the same thing, so it is neither right nor wrong.
    eligible = np.flatnonzero(catalog.present & (catalog.class_ids != NO_CLASS))
    leaders = [
        best_first(np.sum(list(of_stage.values()), axis=0)[eligible], CANDIDATES_PER_STAGE)
        for of_stage in cues.values()
    ]
    candidates = eligible[np.unique(np.concatenate(leaders))]
    kept = {
        stage: {name: cue[candidates] for name, cue in of_stage.items()} for stage, of_stage in cues.items()
    }
    return kept, int(own[candidates].argmax()) if own[candidates].any() else NOT_AMONG_THEM
