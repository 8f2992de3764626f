"""The paper's schemes: tree scores alone, summed or in cascade, with nothing learned on top."""

from collections.abc import Sequence

import numpy as np

from recognition.vision.cascade.evidence import Evidence
from recognition.vision.cascade.matches import by_place
from recognition.vision.cascade.verdict import Verdict
from recognition.vision.errors import ModelError
from recognition.vision.features.registry import HEAD
from recognition.vision.ranking import best_first
from recognition.vision.settings import SearchOptions
from recognition.vision.stages.base import only
from recognition.vision.stages.tree import KeypointStage, TreeStage
from recognition.vision.stopwatch import Stopwatch

SURE_MARGIN = 1.5


def trees_for(options: SearchOptions, stages: Sequence[TreeStage]) -> list[TreeStage]:
    trees = {stage.name: stage for stage in stages}
    if options.scheme in ("cascade", "fused"):
        names = options.trees or [name for name in HEAD if name in trees] or list(trees) or HEAD
    else:
        names = (options.scheme,)
    if missing := [name for name in names if name not in trees]:
        raise ModelError(f"This model has no tree “{missing[0]}”. It has: {', '.join(trees) or 'none'}.")
    return [trees[name] for name in names]


def run_scheme(evidence: Evidence, trees: Sequence[TreeStage], cascade: bool, watch: Stopwatch) -> Verdict:
    """A score is a subject's share of the votes. Only geometry can make the leader a match."""
    shares = np.zeros(evidence.index_view.subjects)
    ran: list[TreeStage] = []
    for tree in trees:
        with watch.timing(tree.name):
            votes, image_scores = tree.scores(evidence.query, evidence.index_view, evidence.scoring)
        shares += votes / (votes.sum() or 1)
        evidence.image_scores += image_scores / (image_scores.sum() or 1)
        ran.append(tree)
        best, second = np.append(shares[best_first(shares, 2)], 0)[:2]
        if cascade and best > 0 and best >= SURE_MARGIN * second:
            break
    evidence.verify_with(*only(KeypointStage, ran))
    order = np.where(evidence.index_view.present, np.log(shares + 1e-12), -np.inf)
    located = [max(place, key=lambda match: shares[match.subject]) for place in by_place(evidence.matches)]
    located = [match for match in located if match.subject == order.argmax()]
    return Verdict(order, shares / len(ran), float(bool(located)), located)
