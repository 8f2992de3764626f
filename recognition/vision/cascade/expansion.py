"""Query expansion: a confirmed image asks for its own likes, which the query's view may have missed.

Labels already bring a class's other images along, so this is for unlabelled ones.
"""

from dataclasses import replace

import numpy as np

from recognition.vision.cascade.evidence import Evidence
from recognition.vision.cascade.verdict import Verdict
from recognition.vision.retrieval import voting
from recognition.vision.retrieval.index_view import MASKED, NO_CLASS

SEEDS = 2
WEIGHT = 3.0


def expanded(evidence: Evidence, verdict: Verdict) -> Verdict:
    """Reorders the unlabelled images behind the leader. Confidences stay as they are."""
    index_view = evidence.index_view
    unlabelled = index_view.class_ids == NO_CLASS
    seeds = [each for each in evidence.matches if each.fit.convincing and unlabelled[each.subject]][:SEEDS]
    if not seeds:
        return verdict
    boost = np.zeros(index_view.subjects)
    for seed in seeds:
        owners = index_view.owners.copy()
        owners[seed.row] = MASKED
        for stage in evidence.keypoint_stages:
            hits = index_view.hits(stage.name, index_view.words_of(stage.name, seed.row))
            likes = index_view.best_of_subjects(
                voting.image_scores(hits, owners, index_view.feature_counts(stage.name)[0])
            )
            likes[seed.subject] = likes.max()
            boost += np.log1p(likes / (index_view.baseline(likes) + 1e-12)) / len(evidence.keypoint_stages)
    order = verdict.order + WEIGHT * boost * unlabelled
    order[verdict.leader] = order.max() + 1e-6
    return replace(verdict, order=order)
