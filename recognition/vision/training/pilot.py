"""A large collection tries every stage on a sample, and builds only those that paid there."""

from collections import defaultdict

import numpy as np

from recognition.vision.corpus import Corpus

LARGE = 3000
SAMPLE = 1200
PER_CLASS = 30


def is_large(images: int) -> bool:
    return images > LARGE


def sample(corpus: Corpus, seed: int) -> Corpus:
    """Whole classes, up to a limit each. Those with a second image come first, since they can be tested."""
    members = defaultdict(list)
    for row in np.random.default_rng(seed).permutation(len(corpus.examples)).tolist():
        example = corpus.examples[row]
        members[example.class_id].append(example.image_id)
    classes = sorted(members.values(), key=lambda image_ids: len(image_ids) == 1)
    return corpus.subset([image_id for image_ids in classes for image_id in image_ids[:PER_CLASS]][:SAMPLE])
