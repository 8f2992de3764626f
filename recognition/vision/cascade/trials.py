"""Searches the collection with its own images, to see what cues look like when the answer is known.

Each query is tried twice: with its group left out of the index, and with its whole class left out,
which makes it a picture of something unknown.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from recognition.vision.cascade.classifying import ClassifierStage
from recognition.vision.cascade.evidence import AnyStage, Cues, Evidence
from recognition.vision.cascade.query import Query
from recognition.vision.cascade.snapshots import snapshot
from recognition.vision.classify.sampling import even_sample
from recognition.vision.cores import thread_pool
from recognition.vision.corpus import Corpus, Example, Progress
from recognition.vision.ranking import best_first
from recognition.vision.retrieval.catalog import NO_CLASS, Catalog
from recognition.vision.settings import Scoring

QUERIES = (300, 900)
FEW_QUERIES = 40
CANDIDATES_PER_STAGE = 20
NOT_AMONG_THEM = -1


@dataclass(frozen=True)
class Trial:
    """Each stage's cues for the leading subjects, and which of these was right."""

    cues: dict[str, Cues]
    truth: int
    known: bool
    imitated: bool
    confirmed: bool

    @property
    def candidates(self) -> int:
        return next(len(cue) for of_stage in self.cues.values() for cue in of_stage.values())


@dataclass(frozen=True, eq=False)
class Trials:
    """The catalog's rows must be the corpus's examples, in order."""

    corpus: Corpus
    catalog: Catalog
    stages: Sequence[AnyStage]
    scoring: Scoring

    def run(self, seed: int, progress: Progress) -> list[Trial]:
        held_out, lonely = self._choose(np.random.default_rng(seed))
        groups = np.array([example.group for example in self.corpus.examples])

        def attempt(number: int, example: Example) -> list[Trial]:
            if imitated := number >= len(held_out):
                query, left_out = (
                    self._imitate(example, np.random.default_rng([seed, number])),
                    np.zeros(len(groups), bool),
                )
            else:
                query, left_out = (
                    Query.stored(self.catalog, self.corpus.store, example.image_id),
                    groups == example.group,
                )
            return list(self._ask(query, example, left_out, imitated))

        examples = [*held_out, *lonely]
        trials: list[Trial] = []
        # No other part of a training can run beside this one, so it takes a second core itself.
        with thread_pool(2) as pool:
            for done, found in enumerate(pool.map(attempt, range(len(examples)), examples)):
                progress(done / len(examples))
                trials += found
        return trials

    def _choose(self, rng: np.random.Generator) -> tuple[list[Example], list[Example]]:
        """Images whose class has another group to find, and, where those are few, others to imitate."""
        labelled = [example for example in self.corpus.examples if example.class_id is not None]
        groups = defaultdict(set)
        for example in labelled:
            groups[example.class_id].add(example.group)
        held_out = [example for example in labelled if len(groups[example.class_id]) > 1]
        for stage in self._classifiers():
            scored, modelled = (
                set(stage.held_out.image_ids.tolist()),
                set(stage.classifier.class_ids.tolist()),
            )
            held_out = [e for e in held_out if e.image_id in scored or e.class_id not in modelled]
        # Close calls between classes are rare, so a large collection spends more trials on them.
        count = int(np.clip(len(held_out) // 2, *QUERIES))
        lonely = [example for example in labelled if len(groups[example.class_id]) == 1]
        return even_sample(held_out, count, rng), even_sample(
            lonely, max(0, FEW_QUERIES - len(held_out)), rng
        )

    def _classifiers(self) -> list[ClassifierStage]:
        return [stage for stage in self.stages if isinstance(stage, ClassifierStage)]

    def _imitate(self, example: Example, rng: np.random.Generator) -> Query:
        other = self.corpus.examples[int(rng.integers(len(self.corpus.examples)))]
        pictures = (self.corpus.store.picture(each.image_id) for each in (example, other))
        return Query.of(self.catalog, snapshot(next(pictures), next(pictures), rng))

    def _ask(self, query: Query, example: Example, left_out: np.ndarray, imitated: bool) -> Iterator[Trial]:
        subject = int(np.flatnonzero(self.catalog.class_ids == example.class_id)[0])
        scores: dict[bool, dict[str, np.ndarray]] = {True: {}, False: {}}
        for stage in self._classifiers():
            if not imitated and len(rows := np.flatnonzero(stage.held_out.image_ids == example.image_id)):
                scores[True][stage.name] = stage.held_out.scores[rows[0]]
                scores[False][stage.name] = stage.held_out.unknown_scores[rows[0]]
        for known, masked in ((True, left_out), (False, left_out | (self.catalog.owners == subject))):
            catalog = self.catalog.without(masked)
            if not catalog.present.any():
                continue
            evidence = Evidence(query, catalog, self.scoring, scores[known])
            cues = {stage.name: evidence.add(stage) for stage in self.stages}
            identical = [seen.subject for seen in evidence.sightings if seen.fit.identical]
            # Another class with the very same picture on it is a variant, which is no unknown thing.
            if known or not identical:
                yield Trial(*_leading(cues, catalog, subject), known, imitated, subject in identical)


def _leading(cues: dict[str, Cues], catalog: Catalog, subject: int) -> tuple[dict[str, Cues], int]:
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
    return kept, candidates.tolist().index(subject) if subject in candidates else NOT_AMONG_THEM
