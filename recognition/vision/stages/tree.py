"""A local descriptor with its vocabulary tree, as a stage."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from recognition.vision import persistence
from recognition.vision.corpus import Corpus, Progress
from recognition.vision.features.base import Extractor, Features
from recognition.vision.features.registry import descriptors
from recognition.vision.retrieval import voting
from recognition.vision.retrieval.index_view import MASKED, IndexView
from recognition.vision.retrieval.postings import Postings
from recognition.vision.retrieval.vocabulary import Vocabulary
from recognition.vision.settings import Scoring, TrainingSettings
from recognition.vision.stages import geometry
from recognition.vision.stages.base import Cues, Prior

if TYPE_CHECKING:
    from recognition.vision.cascade.evidence import Evidence
    from recognition.vision.cascade.query import Query

EXTRACTOR, VOCABULARY = "extractor", "vocabulary"
MAX_TRAINING_POINTS = 2_500_000
FLOOR = 0.1
MAX_LEVELLING = 3.0
# Over the training images of collections of places, household objects and covers.
VOTES_PRIOR = Prior(1.6, 0.7)


@dataclass(frozen=True, eq=False)
class TreeStage:
    extractor: Extractor
    vocabulary: Vocabulary

    @property
    def name(self) -> str:
        return self.extractor.name

    @property
    def title(self) -> str:
        return self.extractor.title

    @property
    def cost(self) -> float:
        return self.extractor.cost

    @property
    def extractors(self) -> list[Extractor]:
        return [self.extractor]

    @property
    def priors(self) -> dict[str, Prior]:
        return {f"{self.name}.votes": VOTES_PRIOR, f"{self.name}.image": VOTES_PRIOR}

    @property
    def facts(self) -> dict[str, Any]:
        return {"leaves": self.vocabulary.tree.leaves}

    @classmethod
    def fit(cls, name: str, corpus: Corpus, settings: TrainingSettings, progress: Progress) -> Self:
        extractor = descriptors()[name]
        points, share_seen = _sample(corpus, extractor, settings.seed, progress)
        min_members = settings.min_members or min_members_for(len(points) / share_seen)
        in_sample = max(2, round(min_members * share_seen))
        vocabulary = Vocabulary.learn(points, settings.branching, settings.depth, in_sample, settings.seed)
        return cls(extractor, vocabulary)

    def index(self, corpus: Corpus, progress: Progress) -> Postings:
        return Postings.build(self.vocabulary, self._inside_boxes(corpus, progress), with_frames=False)

    def _inside_boxes(self, corpus: Corpus, progress: Progress) -> Iterator[Features]:
        """An image with boxes of its class is indexed only within them."""
        extracted = corpus.each_features(self.extractor, progress)
        for example, features in zip(corpus.examples, extracted, strict=True):
            yield features.inside(example.own_boxes) if example.own_boxes else features

    def scores(self, query: Query, index_view: IndexView, scoring: Scoring) -> tuple[np.ndarray, np.ndarray]:
        """The score of each subject and of each row."""
        if scoring == "signatures":
            hits, (counts, sizes) = query.hits(self), index_view.feature_counts(self.name)
            owners = index_view.owners
            return voting.class_scores(hits, owners, sizes), voting.image_scores(hits, owners, counts)
        leaves = query.words(self, probes=1).leaves[:, 0]
        by_row, by_subject = index_view.leaf_counts(self.name)
        return by_subject.scores(leaves, scoring), by_row.scores(leaves, scoring)

    def cues(self, evidence: Evidence) -> Cues:
        index_view = evidence.index_view
        votes, image_scores = self._levelled_scores(evidence)
        nearest = index_view.best_of_subjects(image_scores)
        votes_level, image_level = (index_view.baseline(scores) + 1e-12 for scores in (votes, nearest))
        evidence.image_scores += image_scores / image_level
        return {
            f"{self.name}.votes": np.log((votes / votes_level + FLOOR) / (1 + FLOOR)),
            f"{self.name}.image": np.log((nearest / image_level + FLOOR) / (1 + FLOOR)),
        }

    def _levelled_scores(self, evidence: Evidence) -> tuple[np.ndarray, np.ndarray]:
        """A photo shares hands, shelves and grain with any other photo, and none with a studio picture.

        So where the collection has both, each domain is scored apart, and normalized to its own level.
        """
        index_view = evidence.index_view
        if len(index_view.domains) == 1:
            return self.scores(evidence.query, index_view, evidence.scoring)
        scored = [self.scores(evidence.query, domain, evidence.scoring) for domain in index_view.domains]
        votes, image_scores = zip(*scored, strict=True)
        present = [domain.present for domain in index_view.domains]
        live = [domain.owners != MASKED for domain in index_view.domains]
        return _levelled(votes, present), _levelled(image_scores, live)

    def save(self, folder: Path) -> None:
        persistence.save(folder / EXTRACTOR, self.extractor)
        persistence.save(folder / VOCABULARY, self.vocabulary)

    @classmethod
    def load(cls, folder: Path) -> Self:
        # The extractor's settings are stored, so the model outlives a change of the defaults.
        extractor = persistence.load(folder / EXTRACTOR, type(descriptors()[folder.name]))
        return cls(extractor, persistence.load(folder / VOCABULARY, Vocabulary))


class KeypointStage(TreeStage):
    """Its points have places, so geometry can verify the images that they vote for."""

    @property
    def priors(self) -> dict[str, Prior]:
        return super().priors | geometry.PRIORS

    def index(self, corpus: Corpus, progress: Progress) -> Postings:
        return Postings.build(self.vocabulary, self._inside_boxes(corpus, progress), with_frames=True)

    def cues(self, evidence: Evidence) -> Cues:
        votes = super().cues(evidence)
        evidence.verify_with(self)
        return votes | geometry.cues(evidence)


def min_members_for(features: float) -> float:
    """Coarse leaves find more true neighbours and short ones are quick, so both grow with the collection."""
    return max(256, math.sqrt(features) / 2)


def _levelled(scores: tuple[np.ndarray, ...], members: list[np.ndarray]) -> np.ndarray:
    """The best of each domain's scores, once its level is that of the first and largest domain."""
    levels = np.array([np.quantile(s[m], 0.75) for s, m in zip(scores, members, strict=True)]) + 1e-12
    factors = np.clip(levels[0] / levels, 1 / MAX_LEVELLING, MAX_LEVELLING)
    return np.max(factors[:, None] * scores, axis=0)


def _sample(corpus: Corpus, extractor: Extractor, seed: int, progress: Progress) -> tuple[np.ndarray, float]:
    """The descriptors of images taken at random until there are enough, and the share of images taken."""
    order = np.random.default_rng(seed).permutation(len(corpus.examples))
    taken, count = [], 0
    shuffled = replace(corpus, examples=[corpus.examples[n] for n in order])
    for features in shuffled.each_features(extractor, progress):
        taken.append(features.descriptors)
        count += len(features)
        if count >= MAX_TRAINING_POINTS:
            break
    return np.concatenate(taken), len(taken) / len(order)
