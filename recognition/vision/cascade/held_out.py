"""Searches for a collection's own images as if it had never seen them."""

from collections.abc import Iterator, Sequence

import numpy as np

from recognition.vision.corpus import Example
from recognition.vision.retrieval.catalog import Catalog

FOLDS = 8


def held_out(
    catalog: Catalog, everything: Sequence[Example], asked: Sequence[Example]
) -> Iterator[tuple[Example, Catalog]]:
    """Each of `asked`, in some order, with a catalog that lacks its group and never learned from its fold."""
    group_of = {example.image_id: example.group for example in everything}
    groups = np.array([group_of.get(image_id, -1) for image_id in catalog.image_ids.tolist()])
    in_turn = dict.fromkeys(example.group for example in sorted(asked, key=lambda each: each.class_id or 0))
    folds = {group: turn % FOLDS for turn, group in enumerate(in_turn)}
    for fold in range(FOLDS):
        members = [example for example in asked if folds[example.group] == fold]
        unlearned = catalog.unlearning(np.isin(groups, [example.group for example in members]))
        for example in members:
            yield example, unlearned.without(groups == example.group)
