"""Answers a query: what it shows, which images show that too, and where it is."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from recognition.pictures.picture import Picture
from recognition.pictures.usability import defect
from recognition.vision.answer import Answer, LabelMap, MatchedPoints
from recognition.vision.cascade.answering import answer_of
from recognition.vision.cascade.evidence import Evidence
from recognition.vision.cascade.expansion import expanded
from recognition.vision.cascade.fusion import THRESHOLD
from recognition.vision.cascade.outlines import matched_points
from recognition.vision.cascade.query import Query
from recognition.vision.cascade.schemes import run_scheme, trees_for
from recognition.vision.cascade.verdict import NEAR_CERTAIN, Verdict
from recognition.vision.errors import ModelError
from recognition.vision.localize.maps import maps
from recognition.vision.localize.pyramid import pyramid_vote
from recognition.vision.localize.tiles import Detail, Photo
from recognition.vision.locating import Findings, Locator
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

    def search(
        self, picture: Picture, options: SearchOptions = DEFAULTS, detail: Detail | None = None
    ) -> Answer:
        """With `detail`, a crowded photo is looked at in more pixels than `picture` has."""
        if reason := defect(picture):
            return Answer(reason=reason)
        return self.answer(Query.of(self.index_view, picture), options, detail)

    def answer(self, query: Query, options: SearchOptions = DEFAULTS, detail: Detail | None = None) -> Answer:
        """One query may be answered under several options, and its features are extracted once."""
        if not self.index_view.present.any():
            return Answer(reason="unconvincing")
        watch = Stopwatch()
        evidence = Evidence(query, self.index_view, options.scoring or self.model.settings.scoring)
        threshold = THRESHOLD if options.threshold is None else options.threshold
        checked, boxes, foreground = Findings()
        if calibrated := self._uses_fusion(options):
            verdict = next(each for each, is_last in self.cascade(evidence, watch) if is_last)
            if verdict.confidence < threshold:
                evidence, verdict = self._mirrored_search(evidence, threshold, watch) or (evidence, verdict)
            verdict = expanded(evidence, verdict)
            locator = Locator(
                self, Photo(query.view.picture, detail, query.extract), evidence, verdict, threshold
            )
            checked, boxes, foreground = locator.find(watch)
            verdict = verdict.with_boxes(checked + boxes, self.index_view, threshold)
        else:
            verdict = run_scheme(
                evidence, trees_for(options, self.model.trees), options.scheme == "cascade", watch
            )
        categories = self.model.cascade.categories(self.index_view)
        answer = answer_of(
            evidence, verdict, checked, boxes, categories, self.background_class, threshold, options.top
        )
        if answer.regions or foreground is not None:
            label_map, heat_map = maps(answer.regions, query.view.picture.full_size, foreground)
            answer = replace(answer, label_map=label_map, heat_map=None if foreground is None else heat_map)
        if options.pyramid_levels:
            answer = replace(answer, label_map=self._pyramid_vote(query, options.pyramid_levels, watch))
        return replace(answer, seconds=watch.seconds, calibrated=calibrated)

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

    def _pyramid_vote(self, query: Query, levels: int, watch: Stopwatch) -> LabelMap | None:
        if (stage := self.model.classifier) is None:
            return None
        with watch.timing("pyramid"):
            cells = pyramid_vote(stage.classifier, query.view, levels, self.background_class).cells
        return LabelMap(np.vectorize(stage.class_mapping(self.index_view).first)(cells))
