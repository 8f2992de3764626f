"""A descriptor, with the vocabulary that was learned for it."""

import math
from dataclasses import dataclass, replace

import numpy as np

from recognition.vision.corpus import Corpus, Progress
from recognition.vision.features.base import Extractor
from recognition.vision.retrieval.vocabulary import Vocabulary
from recognition.vision.settings import TrainingSettings

MAX_TRAINING_POINTS = 2_500_000


@dataclass(frozen=True, eq=False)
class Stage:
    """A descriptor of the whole picture has no vocabulary."""

    extractor: Extractor
    vocabulary: Vocabulary | None

    @property
    def name(self) -> str:
        return self.extractor.name

    @property
    def title(self) -> str:
        return self.extractor.title

    @property
    def cost(self) -> float:
        return self.extractor.cost

    @classmethod
    def learn(
        cls, corpus: Corpus, extractor: Extractor, settings: TrainingSettings, progress: Progress
    ) -> "Stage":
        if extractor.layout == "whole":
            return cls(extractor, None)
        points, share_seen = _sample(corpus, extractor, settings.seed, progress)
        min_members = settings.min_members or min_members_for(len(points) / share_seen)
        in_sample = max(2, round(min_members * share_seen))
        return cls(
            extractor, Vocabulary.learn(points, settings.branching, settings.depth, in_sample, settings.seed)
        )


def min_members_for(features: float) -> float:
    """Coarse leaves find more true neighbours and short ones are quick, so both grow with the collection."""
    return max(256, math.sqrt(features) / 2)


def _sample(corpus: Corpus, extractor: Extractor, seed: int, progress: Progress) -> tuple[np.ndarray, float]:
    """The descriptors of images taken at random until there are enough, and the share of images taken."""
    order = np.random.default_rng(seed).permutation(len(corpus.examples))
    taken, count = [], 0
    for features in replace(corpus, examples=[corpus.examples[n] for n in order]).each_features(
        extractor, progress
    ):
        taken.append(features.descriptors)
        count += len(features)
        if count >= MAX_TRAINING_POINTS:
            break
    return np.concatenate(taken), len(taken) / len(order)
