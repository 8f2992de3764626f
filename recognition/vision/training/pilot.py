"""A large collection tries every stage on a sample, and builds only those that helped there."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from recognition.vision.cascade.fusion import Cascade
from recognition.vision.classify.sampling import even_sample
from recognition.vision.corpus import Corpus
from recognition.vision.model import load_cascade

PILOT = "pilot"
LARGE = 3000
SAMPLE = 1200
# With fewer a class, the sample would understate what a classifier can learn.
PER_CLASS = 6


def needs_pilot(images: int) -> bool:
    return images > LARGE


def cascade(folder: Path) -> Cascade | None:
    """What the pilot of the model in `folder` chose, if it had one."""
    return load_cascade(folder / PILOT) if (folder / PILOT).exists() else None


def sample(corpus: Corpus, seed: int) -> Corpus:
    """Always `SAMPLE` images, evenly from as many classes as can have a few each.

    Classes with a second image come first, since they can be tested, and unlabelled images come last.
    """
    rng, members = np.random.default_rng(seed), defaultdict(list)
    for row in rng.permutation(len(corpus.examples)).tolist():
        members[corpus.examples[row].class_id].append(corpus.examples[row])
    unlabelled = members.pop(None, [])
    classes = sorted(members.values(), key=lambda examples: len(examples) == 1)
    fitting = np.searchsorted(np.cumsum([min(len(examples), PER_CLASS) for examples in classes]), SAMPLE) + 1
    chosen = even_sample([example for examples in classes[:fitting] for example in examples], SAMPLE, rng)
    return corpus.subset(example.image_id for example in [*chosen, *unlabelled][:SAMPLE])
