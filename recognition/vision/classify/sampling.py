"""Bounded, stratified samples of a collection."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from recognition.vision.corpus import Example
from recognition.vision.features.dense import Patches


def even_sample(examples: Sequence[Example], limit: int, rng: np.random.Generator) -> list[Example]:
    """Classes take turns, and within a class groups do, so every prefix of the result is even too."""
    shuffled = [examples[i] for i in rng.permutation(len(examples))]
    by_group = _in_turns(shuffled, lambda example: (example.class_id, example.group))
    return _in_turns(by_group, lambda example: example.class_id)[:limit]


def _in_turns(examples: list[Example], key: Callable[[Example], object]) -> list[Example]:
    seen: Counter[object] = Counter()

    def turn(example: Example) -> int:
        seen[key(example)] += 1
        return seen[key(example)]

    return sorted(examples, key=turn)


def group_counts(examples: Iterable[Example]) -> Counter[int]:
    """How many independent pictures each class has."""
    groups = defaultdict(set)
    for example in examples:
        if example.class_id is not None:
            groups[example.class_id].add(example.group)
    return Counter({class_id: len(members) for class_id, members in groups.items()})


def some_descriptors(patches: Patches, count: int, rng: np.random.Generator) -> np.ndarray:
    return patches.descriptors[rng.permutation(len(patches.descriptors))[:count]]
