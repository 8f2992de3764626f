"""Answers a query: what it shows, which images show that too, and where it is."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from recognition.pictures.picture import Picture
from recognition.pictures.usability import defect
from recognition.vision.answer import Answer, LabelMap, MatchedPoints, Region
from recognition.vision.cascade.answering import answer_of
from recognition.vision.cascade.evidence import Evidence
from recognition.vision.cascade.expansion import expanded
from recognition.vision.cascade.fusion import THRESHOLD
from recognition.vision.cascade.outlines import matched_points
from recognition.vision.cascade.query import Query
from recognition.vision.cascade.schemes import run_scheme, trees_for
from recognition.vision.cascade.verdict import NEAR_CERTAIN, Verdict
from recognition.vision.errors import ModelError
from recognition.vision.features.learned import Learned
from recognition.vision.localize import second_opinion
from recognition.vision.localize.detector import Detections
from recognition.vision.localize.pyramid import NOTHING, pyramid_vote
from recognition.vision.model import Model
from recognition.vision.retrieval.index_view import MASKED, IndexView
from recognition.vision.retrieval.segment import Segment
from recognition.vision.settings import SearchOptions
from recognition.vision.stages.base import Stage, only
from recognition.vision.stages.tree import KeypointStage
from recognition.vision.stopwatch import Stopwatch

DEFAULTS = SearchOptions()


@dataclass(frozen=True, eq=False)
class Recognizer:
    """`stages` are those of the model that can run here. Any thread may search."""

    model: Model
    index_view: IndexView
    stages: Sequence[Stage]
    background_class: int | None

    @classmethod
    def of(
        cls,
        model: Model,
        classes: Mapping[int, int | None],
        segments: Sequence[Segment] = (),
        background_class: int | None = None,
        unavailable: Collection[str] = (),
    ) -> Recognizer:
        """`classes` maps each image that the collection has now to its class."""
        stages = model.usable_stages(set(unavailable).union(*map(model.indexes_lacking_in, segments)))
        return cls(model, IndexView.of([model.segment, *segments], classes), stages, background_class)

    def without(self, rows: np.ndarray) -> Recognizer:
        """As if the collection did not have the images of this mask over the index view's rows."""
        return replace(self, index_view=self.index_view.without(rows))

    def search(self, picture: Picture, options: SearchOptions = DEFAULTS) -> Answer:
        if reason := defect(picture):
            return Answer(reason=reason)
        return self.answer(Query.of(self.index_view, picture), options)

    def answer(self, query: Query, options: SearchOptions = DEFAULTS) -> Answer:
        """One query may be answered under several options, and its features are extracted once."""
        if not self.index_view.present.any():
            return Answer(reason="unconvincing")
        watch = Stopwatch()
        evidence = Evidence(query, self.index_view, options.scoring or self.model.settings.scoring)
        threshold = THRESHOLD if options.threshold is None else options.threshold
        boxes: list[Region] = []
        heat_map = None
        if calibrated := self._uses_fusion(options):
            verdict = next(each for each, is_last in self.cascade(evidence, watch) if is_last)
            if verdict.confidence < threshold:
                evidence, verdict = self._mirrored_search(evidence, threshold, watch) or (evidence, verdict)
            verdict = expanded(evidence, verdict)
            if self.model.detector:
                with watch.timing("detector"):
                    boxes, heat_map = self._detect(query)
                verdict = verdict.with_boxes(boxes, self.index_view, threshold)
        else:
            verdict = run_scheme(
                evidence, trees_for(options, self.model.trees), options.scheme == "cascade", watch
            )
        label_map = self._label_map(query, options.pyramid_levels, watch) if options.pyramid_levels else None
        categories = self.model.cascade.categories(self.index_view)
        answer = answer_of(
            evidence, verdict, boxes, categories, self.background_class, threshold, options.top
        )
        return replace(
            answer, seconds=watch.seconds, heat_map=heat_map, label_map=label_map, calibrated=calibrated
        )

    def cascade(self, evidence: Evidence, watch: Stopwatch) -> Iterator[tuple[Verdict, bool]]:
        """The verdict after each stage, and whether a search may end with it."""
        if not self.stages:
            raise ModelError(f"This model needs {self.model.stages[0].title}, which this site does not have.")
        for stage in self.stages:
            step = self.model.cascade.steps[stage.name]
            with watch.timing(stage.name):
                evidence.add(stage)
                verdict = Verdict.of(evidence, step)
            is_sure = verdict.confidence >= step.exit_confidence and self._is_settled(verdict, evidence)
            yield verdict, is_sure or stage is self.stages[-1]

    def _is_settled(self, verdict: Verdict, evidence: Evidence) -> bool:
        """A collection's classes stand in poorly for all unknown things, so confidence is not enough.

        Geometry must have found the leader's own object, and the leader must not be a kind of thing.
        """
        if self.model.settings.capabilities.early_exit == "on":
            return True
        return not self.model.cascade.categories(evidence.index_view)[verdict.leader] and any(
            each.subject == verdict.leader and evidence.query.overlay(each.row, each.fit).relevance == 1
            for each in verdict.located
        )

    def matched_points(self, picture: Picture, image_id: int) -> MatchedPoints:
        rows = np.flatnonzero((self.index_view.image_ids == image_id) & (self.index_view.owners != MASKED))
        stages = only(KeypointStage, self.stages)
        if not len(rows) or not stages:
            return MatchedPoints(np.empty((0, 2)), np.empty((0, 2)), verified=False)
        images, place = self.index_view.locate(rows[0])
        return matched_points(Query.of(self.index_view, picture), rows[0], images.extents[place], stages)

    def _uses_fusion(self, options: SearchOptions) -> bool:
        """The published scorings, when asked for by name, run as published."""
        scoring = options.scoring is None or options.scoring == self.model.settings.scoring == "signatures"
        return scoring and options.scheme == "cascade" and not options.trees

    def _mirrored_search(
        self, evidence: Evidence, threshold: float, watch: Stopwatch
    ) -> tuple[Evidence, Verdict] | None:
        """Front cameras and negatives scanned the wrong way round give mirror images."""
        choice, categories = (
            self.model.settings.capabilities.mirror,
            self.model.cascade.categories(self.index_view),
        )
        if choice == "off" or (choice == "auto" and categories[self.index_view.present].all()):
            return None
        query = next((evidence.query.mirrored(stage) for stage in evidence.keypoint_stages), None)
        if query is None:
            return None
        with watch.timing("mirror"):
            mirrored = Evidence(query, self.index_view, evidence.scoring)
            verdict, _ = next(self.cascade(mirrored, Stopwatch()))
        # A symmetric logo fits both ways, and the later stages have already had their say on it.
        as_taken = max((match.fit.inliers for match in evidence.matches), default=0)
        fits = any(each.fit.identical and each.fit.inliers > 2 * as_taken for each in verdict.located)
        return (mirrored, verdict) if fits and verdict.confidence >= max(threshold, NEAR_CERTAIN) else None

    def _detect(self, query: Query) -> Detections:
        detector, stage, rescorer = self.model.detector, self.model.classifier, self.model.rescorer
        assert detector and stage
        if rescorer and any(each.name == Learned.name for each in self.stages):
            boxes, heat_map = second_opinion.detect(detector, query.view.picture, rescorer)
        else:
            boxes, heat_map = detector.detect(query.view, stage.classifier)
        class_mapping, index_view = stage.class_mapping(self.index_view), self.index_view
        nameable = set(index_view.class_ids[index_view.present].tolist()) - {self.background_class, NOTHING}
        renamed = (
            replace(box, class_id=class_mapping.first(box.class_id))
            for box in boxes
            if box.class_id is not None
        )
        return Detections([box for box in renamed if box.class_id in nameable], heat_map)

    def _label_map(self, query: Query, levels: int, watch: Stopwatch) -> LabelMap | None:
        if (stage := self.model.classifier) is None:
            return None
        with watch.timing("pyramid"):
            cells = pyramid_vote(stage.classifier, query.view, levels, self.background_class).cells
        return LabelMap(np.vectorize(stage.class_mapping(self.index_view).first)(cells))
