"""What each stage says of each subject, as *cues*: numbers that mean the same in any collection."""

from dataclasses import dataclass, field

import numpy as np

from recognition.vision.cascade.classifying import ClassifierStage
from recognition.vision.cascade.query import Query
from recognition.vision.cascade.sightings import Sighting, by_place, look_for
from recognition.vision.retrieval import voting
from recognition.vision.retrieval.catalog import Catalog
from recognition.vision.retrieval.stage import Stage
from recognition.vision.retrieval.verification import CONVINCING_INLIERS, MIN_INLIERS
from recognition.vision.settings import Scoring

FIELD = 16
FLOOR = 0.1
USUAL_COSINE = 0.6
COSINE_STEP = 0.1
SAME_SHAPE = 0.2
MAX_COLOUR_DIFFERENCE = 6.0
UNMODELLED = "geometry.unmodelled"
"""The cue of a convincing fit to a subject that the classifier has not learned. Trials do not weigh it."""

Cues = dict[str, np.ndarray]
AnyStage = Stage | ClassifierStage


def tree_scores(
    query: Query, stage: Stage, catalog: Catalog, scoring: Scoring
) -> tuple[np.ndarray, np.ndarray]:
    """The score of each subject and of each row."""
    if scoring == "signatures":
        hits, (counts, sizes) = query.hits(stage), catalog.feature_counts(stage.name)
        return voting.class_scores(hits, catalog.owners, sizes), voting.image_scores(
            hits, catalog.owners, counts
        )
    leaves = query.words(stage, probes=1).leaves[:, 0]
    by_row, by_subject = catalog.leaf_counts(stage.name)
    return by_subject.scores(leaves, scoring), by_row.scores(leaves, scoring)


def field_level(scores: np.ndarray, catalog: Catalog) -> float:
    """The mean of the best few subjects' scores: what a subject must stand out from.

    They are always fewer than all, or training could tell an unknown thing by its class being left out.
    """
    present = scores[catalog.present]
    count = max(1, min(FIELD, catalog.subjects - 1, len(present)))
    return float(np.partition(present, -count)[-count:].mean())


def _inlier_cue(inliers: int) -> float:
    return float(np.log1p((inliers - MIN_INLIERS + 1) / 4))


@dataclass(eq=False)
class Evidence:
    """Grows as stages are added. `image_scores` has, for each row, how like the query that image is.

    `class_scores` stands in for a classifier's, by stage name, when the query is one of its own images.
    """

    query: Query
    catalog: Catalog
    scoring: Scoring
    class_scores: dict[str, np.ndarray] = field(default_factory=dict)
    cues: Cues = field(default_factory=dict)
    sightings: list[Sighting] = field(default_factory=list)
    keypoint_stages: list[Stage] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.image_scores = np.zeros(len(self.catalog.owners))

    def add(self, stage: AnyStage) -> Cues:
        """Runs `stage`, and returns the cues that it adds or renews."""
        if isinstance(stage, ClassifierStage):
            cues = self._of_classifier(stage)
            self.cues[UNMODELLED] = self._of_unmodelled(stage)
        elif stage.vocabulary is None:
            cues = self._of_vectors(stage)
        else:
            cues = self._of_tree(stage)
            if stage.extractor.layout == "keypoints":
                cues |= self._of_geometry(stage)
        self.cues |= cues
        return cues

    def _of_tree(self, stage: Stage) -> Cues:
        votes, image_scores = tree_scores(self.query, stage, self.catalog, self.scoring)
        nearest = self.catalog.best_of_subjects(image_scores)
        votes_level, image_level = (field_level(s, self.catalog) + 1e-12 for s in (votes, nearest))
        self.image_scores += image_scores / image_level
        return {
            f"{stage.name}.votes": np.log((votes / votes_level + FLOOR) / (1 + FLOOR)),
            f"{stage.name}.image": np.log((nearest / image_level + FLOOR) / (1 + FLOOR)),
        }

    def _of_vectors(self, stage: Stage) -> Cues:
        cosines = np.maximum(self.query.cosines(stage), 0)
        nearest = self.catalog.best_of_subjects(cosines) / COSINE_STEP
        self.image_scores += cosines / COSINE_STEP
        lead = nearest - field_level(nearest, self.catalog)
        return {f"{stage.name}.cosine": nearest - USUAL_COSINE / COSINE_STEP, f"{stage.name}.lead": lead}

    def _of_classifier(self, stage: ClassifierStage) -> Cues:
        scores = self.class_scores.get(stage.name)
        if scores is None:
            scores = stage.classifier.scores(self.query.view)
        cue = stage.cue(scores, self.catalog.class_ids)
        # The gap to the best class lets a classifier rank more sharply than it refuses.
        return {f"{stage.name}.score": cue, f"{stage.name}.gap": cue - cue[self.catalog.present].max()}

    def _of_unmodelled(self, stage: ClassifierStage) -> np.ndarray:
        beyond_chance = self.cues.get("geometry.inliers", 0) - _inlier_cue(CONVINCING_INLIERS - 1)
        return np.maximum(beyond_chance, 0) * ~np.isin(self.catalog.class_ids, stage.classifier.class_ids)

    def _of_geometry(self, stage: Stage) -> Cues:
        self.keypoint_stages.append(stage)
        self.sightings = look_for(self.query, self.keypoint_stages, self.catalog, self.image_scores)
        inliers, colour = np.zeros((2, self.catalog.subjects))
        for sighting in reversed(self.sightings):
            inliers[sighting.subject] = _inlier_cue(sighting.fit.inliers)
        for place in by_place(self.sightings):
            for subject, excess in self._colour_excess(place).items():
                colour[subject] = -min(excess / MAX_COLOUR_DIFFERENCE, 1)
        return {"geometry.inliers": inliers, "geometry.colour": colour}

    def _colour_excess(self, place: list[Sighting]) -> dict[int, float]:
        """Among subjects of the same shape, how much worse each one's colours fit than the best one's."""
        alike = [sighting for sighting in place if sighting.fit.inliers >= SAME_SHAPE * place[0].fit.inliers]
        if len({sighting.subject for sighting in alike}) == 1:
            return {}
        differences: dict[int, float] = {}
        for sighting in alike:
            difference = self.query.colour_difference(sighting.row, sighting.fit)
            differences[sighting.subject] = min(difference, differences.get(sighting.subject, np.inf))
        best = min(differences.values())
        # A subject that shares only a detail must not gain on those that fit whole, in whatever colour.
        partial = {sighting.subject: np.inf for sighting in place}
        return partial | {subject: difference - best for subject, difference in differences.items()}
