"""Answers a query: what it shows, which images show that too, and where it is."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from recognition.vision.answer import Answer, MatchedPoints, Ranked, Reason, Region
from recognition.vision.cascade.evidence import Evidence
from recognition.vision.cascade.expansion import expanded
from recognition.vision.cascade.fusion import THRESHOLD
from recognition.vision.cascade.matched_points import matched_points
from recognition.vision.cascade.outlines import outlines
from recognition.vision.cascade.query import Query
from recognition.vision.cascade.schemes import run_scheme, trees_for
from recognition.vision.cascade.sightings import Sighting
from recognition.vision.cascade.verdict import Verdict
from recognition.vision.localize.pyramid import pyramid_vote
from recognition.vision.model import Model, trees_of
from recognition.vision.picture import Picture
from recognition.vision.ranking import best_first
from recognition.vision.retrieval.catalog import MASKED, NO_CLASS, Catalog
from recognition.vision.retrieval.segment import Segment
from recognition.vision.retrieval.stage import Stage
from recognition.vision.settings import SearchOptions
from recognition.vision.stopwatch import Stopwatch
from recognition.vision.usability import defect

DEFAULTS = SearchOptions()
SURELY_SOMETHING = 0.95


class Recognizer:
    """`classes` maps each image that the collection has now to its class. Any thread may search."""

    def __init__(
        self,
        model: Model,
        classes: Mapping[int, int | None],
        segments: Sequence[Segment] = (),
        background_class: int | None = None,
    ) -> None:
        self.model = model
        self.catalog = Catalog.of([model.segment, *segments], classes)
        self.background_class = background_class
        self._nameable = self.catalog.class_ids != background_class

    def search(self, picture: Picture, options: SearchOptions = DEFAULTS) -> Answer:
        if reason := defect(picture):
            return Answer(reason=reason)
        return self.answer(Query.of(self.catalog, picture), options)

    def answer(self, query: Query, options: SearchOptions = DEFAULTS) -> Answer:
        """One query may be answered under several options, and its features are extracted once."""
        if not self.catalog.present.any():
            return Answer(reason="unconvincing")
        watch = Stopwatch()
        evidence = Evidence(query, self.catalog, options.scoring or self.model.settings.scoring)
        boxes: list[Region] = []
        heat_map = label_map = None
        if self._is_trained_way(options):
            verdict = self._run_cascade(evidence, watch)
            evidence, verdict = self._in_a_mirror(evidence, verdict, watch) or (evidence, verdict)
            verdict = expanded(evidence, verdict)
            if self.model.detector:
                with watch.timing("detector"):
                    boxes, heat_map = self.model.detect(query.view)
                boxes = [box for box in boxes if box.class_id in self.catalog.class_ids[self._nameable]]
                verdict = verdict.with_boxes(boxes, self.catalog)
        else:
            trees = trees_for(options, trees_of(self.model.stages))
            verdict = run_scheme(evidence, trees, options.scheme == "cascade", watch)
        if options.pyramid_levels and self.model.classifier:
            with watch.timing("pyramid"):
                label_map = pyramid_vote(
                    self.model.classifier, query.view, options.pyramid_levels, self.background_class
                )
        answer = self._describe(evidence, verdict, boxes, options)
        return replace(
            answer,
            seconds=watch.seconds,
            heat_map=heat_map,
            label_map=label_map,
            calibrated=self._is_trained_way(options),
        )

    def matched_points(self, picture: Picture, image_id: int) -> MatchedPoints:
        rows = np.flatnonzero((self.catalog.image_ids == image_id) & (self.catalog.owners != MASKED))
        stages = [stage for stage in trees_of(self.model.stages) if stage.extractor.layout == "keypoints"]
        if not len(rows) or not stages:
            return MatchedPoints(np.empty((0, 2)), np.empty((0, 2)), verified=False)
        images, place = self.catalog.locate(rows[0])
        return matched_points(Query.of(self.catalog, picture), rows[0], images.extents[place], stages)

    def _is_trained_way(self, options: SearchOptions) -> bool:
        """The published scorings, when asked for by name, run as published."""
        scoring = options.scoring is None or options.scoring == self.model.settings.scoring == "signatures"
        return scoring and options.scheme == "cascade" and not options.trees

    def _run_cascade(self, evidence: Evidence, watch: Stopwatch) -> Verdict:
        for stage in self.model.stages:
            weighing = self.model.cascade.weighings[stage.name]
            with watch.timing(stage.name):
                evidence.add(stage)
                verdict = Verdict.of(evidence, weighing)
            if verdict.confidence >= weighing.sure:
                break
        return verdict

    def _in_a_mirror(
        self, evidence: Evidence, verdict: Verdict, watch: Stopwatch
    ) -> tuple[Evidence, Verdict] | None:
        """Front cameras and negatives scanned the wrong way round give mirror images."""
        stage = self.model.stages[0]
        if verdict.confidence >= THRESHOLD or self.model.cascade.kinds or not isinstance(stage, Stage):
            return None
        if (query := evidence.query.mirrored(stage)) is None:
            return None
        with watch.timing("mirror"):
            mirrored = Evidence(query, self.catalog, evidence.scoring)
            mirrored.add(stage)
            second = Verdict.of(mirrored, self.model.cascade.weighings[stage.name])
        better = second.confidence >= THRESHOLD and any(sighting.fit.identical for sighting in second.seen)
        return (mirrored, second) if better else None

    def _describe(
        self, evidence: Evidence, verdict: Verdict, boxes: list[Region], options: SearchOptions
    ) -> Answer:
        threshold = THRESHOLD if options.threshold is None else options.threshold
        class_ids, image_ids = self.catalog.class_ids, self.catalog.image_ids
        named = np.flatnonzero(self._nameable & (class_ids != NO_CLASS))
        ranked = named[best_first(verdict.order[named], options.top)]
        rows, scores = self._rank_images(evidence, verdict, options.top)
        reason = self._refusal(verdict, threshold)
        match_class = (
            None if reason or class_ids[verdict.leader] == NO_CLASS else int(class_ids[verdict.leader])
        )
        certain = verdict.scores >= threshold
        certain[verdict.leader] |= reason in (None, "ambiguous")
        seen = [each for each in verdict.seen if certain[each.subject] and self._is_outlined(each, boxes)]
        return Answer(
            match_class=match_class,
            match_image=None if reason else int(image_ids[rows[0]]),
            reason=reason,
            confidence=verdict.confidence,
            classes=[Ranked(int(class_ids[subject]), float(verdict.scores[subject])) for subject in ranked],
            images=[Ranked(*each) for each in zip(image_ids[rows].tolist(), scores.tolist(), strict=True)],
            regions=sorted(
                outlines(evidence, seen, verdict.scores) + boxes, key=lambda region: -region.score
            ),
            inliers={int(image_ids[s.row]): s.fit.inliers for s in evidence.sightings if s.fit.convincing},
        )

    def _is_outlined(self, sighting: Sighting, boxes: list[Region]) -> bool:
        """Another example of a kind says little of where this one is, and a detector's box says more."""
        if self.catalog.class_ids[sighting.subject] in [
            self.background_class,
            *(box.class_id for box in boxes),
        ]:
            return False
        return sighting.fit.identical or not self.model.cascade.kinds

    def _refusal(self, verdict: Verdict, threshold: float) -> Reason | None:
        if verdict.confidence < threshold:
            return "ambiguous" if verdict.anything >= max(SURELY_SOMETHING, threshold) else "unconvincing"
        return None if self._nameable[verdict.leader] else "background"

    def _rank_images(self, evidence: Evidence, verdict: Verdict, top: int) -> tuple[np.ndarray, np.ndarray]:
        """An image has its subject's score, less up to half for being unlike the subject's best image."""
        rows = self.catalog.live_rows
        rows = rows[self._nameable[self.catalog.owners[rows]]]
        owners = self.catalog.owners[rows]
        best = self.catalog.best_of_subjects(evidence.image_scores)[owners]
        shares = (1 + (evidence.image_scores[rows] + 1e-9) / (best + 1e-9)) / 2
        chosen = best_first(verdict.order[owners] + np.log(shares), top)
        # Odds set the order, since they still differ where confidences have all reached 1.
        return rows[chosen], np.minimum.accumulate(verdict.scores[owners[chosen]] * shares[chosen])
