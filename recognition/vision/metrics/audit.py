"""A second opinion on each label: what a search would say of an image, were its group not there."""

from dataclasses import dataclass

import numpy as np

from recognition.vision.cascade.classifying import ClassifierStage
from recognition.vision.cascade.evidence import Evidence
from recognition.vision.cascade.query import Query
from recognition.vision.cascade.verdict import Verdict
from recognition.vision.corpus import Corpus, Example
from recognition.vision.model import trees_of
from recognition.vision.recognizer import Recognizer
from recognition.vision.retrieval.catalog import NO_CLASS


@dataclass(frozen=True)
class Opinion:
    """`lead` is the log odds of `guess` against the label; None if the class has no other group to find."""

    image_id: int
    label: int
    guess: int
    confidence: float
    lead: float | None
    nearest: int


class Auditor:
    """The model has seen these images, so its opinions are advice and never a measure of accuracy."""

    def __init__(self, recognizer: Recognizer, corpus: Corpus) -> None:
        self.model, self.catalog, self.store = recognizer.model, recognizer.catalog, corpus.store
        groups = {example.image_id: example.group for example in corpus.examples}
        self.groups = np.array([groups.get(image_id, -1) for image_id in self.catalog.image_ids.tolist()])

    def opinion(self, example: Example) -> Opinion | None:
        """None if the image is unlabelled, or there is nothing else to compare it with."""
        catalog = self.catalog.without(self.groups == example.group)
        classes = catalog.present & (catalog.class_ids != NO_CLASS)
        if example.class_id is None or not classes.any():
            return None
        query = Query.stored(self.catalog, self.store, example.image_id)
        # Whatever the model's own scoring: the published ones recount the whole index for each mask.
        evidence = Evidence(query, catalog, "signatures", self._unseen_scores(example))
        for stage in self.model.stages:
            weighing = self.model.cascade.weighings[stage.name]
            evidence.add(stage)
            verdict = Verdict.of(evidence, weighing)
            if verdict.confidence >= weighing.sure and catalog.class_ids[verdict.leader] == example.class_id:
                break
        best = int(np.where(classes, verdict.order, -np.inf).argmax())
        own = verdict.order[classes & (catalog.class_ids == example.class_id)]
        nearest = np.where(catalog.owners == best, evidence.image_scores, -np.inf).argmax()
        return Opinion(
            image_id=example.image_id,
            label=example.class_id,
            guess=int(catalog.class_ids[best]),
            confidence=float(verdict.scores[best]),
            lead=float(verdict.order[best] - own[0]) if len(own) else None,
            nearest=int(catalog.image_ids[nearest]),
        )

    def keypoints(self) -> dict[int, int]:
        """For each image, the most points that any detector found in it. Empty if the model uses none."""
        stages = [stage for stage in trees_of(self.model.stages) if stage.extractor.layout == "keypoints"]
        if not stages:
            return {}
        counts = np.max([self.catalog.feature_counts(stage.name)[0] for stage in stages], axis=0)
        rows = self.catalog.live_rows
        return dict(zip(self.catalog.image_ids[rows].tolist(), counts[rows].tolist(), strict=True))

    def _unseen_scores(self, example: Example) -> dict[str, np.ndarray]:
        """A classifier repeats the labels that it was taught, so its cross-validation speaks for it."""
        return {
            stage.name: stage.held_out.scores[row]
            for stage in self.model.stages
            if isinstance(stage, ClassifierStage)
            for row in np.flatnonzero(stage.held_out.image_ids == example.image_id)
        }
