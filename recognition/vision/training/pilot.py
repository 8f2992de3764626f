"""A large collection tries every stage on a sample, and builds only those that paid there."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from recognition.vision.cascade.fusion import Cascade
from recognition.vision.corpus import Corpus
from recognition.vision.model import load_cascade

PILOT = "pilot"
LARGE = 3000
SAMPLE = 1200
PER_CLASS = 30


def is_large(images: int) -> bool:
    return images > LARGE


def cascade(folder: Path) -> Cascade | None:
    """What the pilot of the model in `folder` chose, if it had one."""
    return load_cascade(folder / PILOT) if (folder / PILOT).exists() else None


def sample(corpus: Corpus, seed: int) -> Corpus:
    """Whole classes, up to a limit each. Those with a second image come first, since they can be tested."""
    members = defaultdict(list)
    for row in np.random.default_rng(seed).permutation(len(corpus.examples)).tolist():
        example = corpus.examples[row]
        members[example.class_id].append(example.image_id)
    classes = sorted(members.values(), key=lambda image_ids: len(image_ids) == 1)
    return corpus.subset([image_id for image_ids in classes for image_id in image_ids[:PER_CLASS]][:SAMPLE])
