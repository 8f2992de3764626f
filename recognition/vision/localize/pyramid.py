"""The paper's localization: cells of a pyramid are classified, and vote on the label of their pixels."""

from collections.abc import Sequence

import numpy as np

from recognition.vision.answer import LabelMap
from recognition.vision.classify.classifier import Classifier
from recognition.vision.classify.view import View

MAX_LEVELS = 6
NOTHING = -1
CELLS_AT_ONCE = 64


def pyramid_vote(
    classifier: Classifier, view: View, levels: int, background_class: int | None = None
) -> LabelMap:
    """Level l of `levels` has 2^l × 2^l cells. The map has the cells of the finest."""
    if not 1 <= levels <= MAX_LEVELS:
        raise ValueError(f"A pyramid has from 1 to {MAX_LEVELS} levels.")
    labels = [_cell_labels(classifier, view, 2**level) for level in range(levels)]
    return LabelMap(tally([np.where(level == background_class, NOTHING, level) for level in labels]))


def tally(labels: Sequence[np.ndarray]) -> np.ndarray:
    """Level l's label gets 2^(l−1) votes, and "nothing" is a label like any other.

    With these published weights the finest level outvotes all the others together.
    """
    side = len(labels[-1])
    stack = np.stack([np.kron(level, np.ones((side // len(level),) * 2, np.int64)) for level in labels])
    weights = 2.0 ** (np.arange(len(labels)) - 1)
    votes = np.tensordot(weights, stack[:, None] == stack[None], axes=1)
    return np.take_along_axis(stack, votes.argmax(axis=0)[None], axis=0)[0]


def _cell_labels(classifier: Classifier, view: View, side: int) -> np.ndarray:
    cells = classifier.cells(view, side)
    batches = range(0, len(cells), CELLS_AT_ONCE)
    scores = np.concatenate([classifier.scores_of(cells[at : at + CELLS_AT_ONCE]) for at in batches])
    named = np.array([any(len(patches.centres) for patches in cell) for cell in cells])
    if classifier.refusal is not None:
        named &= scores.max(axis=1) > classifier.refusal
    return np.where(named, classifier.class_ids[scores.argmax(axis=1)], NOTHING).reshape(side, side)
