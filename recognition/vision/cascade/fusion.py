"""Weighs cues into confidences: a softmax over the leading subjects and "none of them"."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from recognition.vision.cascade.priors import Priors
from recognition.vision.ranking import best_first
from recognition.vision.retrieval.index_view import NO_CLASS, IndexView
from recognition.vision.stages.base import Cues

CONTENDERS = 20
THRESHOLD = 0.7
NEVER = 2.0
SMALL_CLASS = 2
BELOW_FLOOR = 4.0
VOTES = (".votes", ".image")


@dataclass(frozen=True)
class FusionWeights:
    """A cue below its floor counts heavily against the subject. A `negative_only` one never counts for it."""

    weights: dict[str, float]
    none: float
    floors: dict[str, float] = field(default_factory=dict)
    negative_only: tuple[str, ...] = ()

    @classmethod
    def of(cls, priors: Priors, weights: np.ndarray | None = None) -> FusionWeights:
        *of_cues, none = (priors.means if weights is None else weights).tolist()
        return cls(dict(zip(priors.names, of_cues, strict=True)), none)

    def among_categories(self) -> FusionWeights:
        """Categories get few votes, so any other picture seems to lead them by far."""
        return replace(self, negative_only=tuple(name for name in self.weights if name.endswith(VOTES)))

    def logits(self, cues: Cues) -> np.ndarray:
        """Each subject's log odds against "none"."""
        cues = cues | {name: np.minimum(cues[name], 0) for name in self.negative_only}
        terms = [weight * cues[name] for name, weight in self.weights.items()]
        terms += [BELOW_FLOOR * np.minimum(cues[name] - floor, 0) for name, floor in self.floors.items()]
        return np.sum(terms, axis=0) - self.none


@dataclass(frozen=True)
class Step:
    """How to read the cues after one stage. The cascade may end there from `exit_confidence` up.

    `fitted` comes from the collection's trials. They say nothing of an unlabelled image, nor, if they were
    all of large classes, of a class with a picture or two. Those have weights of their own.
    """

    fitted: FusionWeights
    small: FusionWeights
    unlabelled: FusionWeights
    exit_confidence: float

    def logits(self, cues: Cues, index_view: IndexView) -> np.ndarray:
        logits = self.fitted.logits(cues)
        others = (
            (self.small, index_view.sizes <= SMALL_CLASS),
            (self.unlabelled, index_view.class_ids == NO_CLASS),
        )
        for fusion_weights, subjects in others:
            if subjects.any():
                logits = np.where(subjects, fusion_weights.logits(cues), logits)
        return np.where(index_view.present, logits, -np.inf)


@dataclass(frozen=True, eq=False)
class Cascade:
    """The stages kept, in order.

    `category_images` are those of classes that are kinds of things, as against one object seen again. They
    are named by image, so that a class stays what it is when it is renamed or merged.
    """

    steps: dict[str, Step]
    category_images: np.ndarray
    summary: dict[str, Any]

    def categories(self, index_view: IndexView) -> np.ndarray:
        """For each subject, whether it is a kind of thing."""
        return index_view.derived(
            self,
            lambda: index_view.share_of_images(np.isin(index_view.image_ids, self.category_images)) > 0.25,
        )


def confidences(logits: np.ndarray, rivals: np.ndarray) -> np.ndarray:
    """Each subject's probability, against "none" and the leading subjects in the mask `rivals`."""
    odds = np.exp(np.minimum(logits, 200))
    contenders = np.flatnonzero(rivals)[best_first(odds[rivals], CONTENDERS)]
    total = 1 + odds[contenders].sum()
    return np.where(rivals, odds / total, odds / (odds + total))
