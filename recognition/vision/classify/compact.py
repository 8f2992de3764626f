"""A picture as a few hundred numbers, for finding pictures that look alike as a whole."""

from dataclasses import dataclass

import numpy as np

from recognition.vision.classify.fisher import FisherEncoder
from recognition.vision.classify.sampling import even_sample, stretch
from recognition.vision.classify.training import VOCABULARY_IMAGES, views
from recognition.vision.classify.vectors import Projection, unit
from recognition.vision.classify.view import View
from recognition.vision.corpus import Corpus, Progress

DIMENSIONS = 384
SAMPLE = 1000


@dataclass(frozen=True, eq=False)
class CompactEncoder:
    fisher: FisherEncoder
    projection: Projection

    def encode(self, view: View) -> np.ndarray:
        """A unit vector of up to `DIMENSIONS`: the dot product of two is their pictures' similarity."""
        return unit(self.projection(self.fisher.orderless(view)))


def train_compact_encoder(
    corpus: Corpus, progress: Progress, seed: int = 0, fisher: FisherEncoder | None = None
) -> CompactEncoder:
    """Needs no labels. Pass the classifier's `fisher` encoder, if there is one, to save training another."""
    rng = np.random.default_rng(seed)
    sample = even_sample(corpus.examples, SAMPLE, rng)
    few = sample[:VOCABULARY_IMAGES]
    fisher = fisher or FisherEncoder.fit(views(corpus, few, stretch(progress, 0, 0.3)), len(few), rng)
    vectors = np.stack([fisher.orderless(view) for view in views(corpus, sample, stretch(progress, 0.3, 1))])
    return CompactEncoder(fisher, Projection.fit(vectors, DIMENSIONS))
