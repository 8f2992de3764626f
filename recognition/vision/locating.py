"""Chooses how to find the things in a query: by which detector, and whether to look closer in tiles."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from recognition.pictures.picture import Picture
from recognition.vision.answer import Region
from recognition.vision.cascade.evidence import Evidence
from recognition.vision.cascade.outlines import every_outline, outlines
from recognition.vision.cascade.query import Query
from recognition.vision.cascade.verdict import Verdict
from recognition.vision.localize.boxes import areas
from recognition.vision.localize.patches.detector import PatchDetector, Scan
from recognition.vision.localize.repeats import find_repeats
from recognition.vision.localize.templates.detector import Detector
from recognition.vision.localize.tiles import LARGE_SIDE, Photo
from recognition.vision.retrieval.class_mapping import ClassMapping
from recognition.vision.retrieval.index_view import NO_CLASS
from recognition.vision.settings import NETWORKS
from recognition.vision.stopwatch import Stopwatch

if TYPE_CHECKING:
    from recognition.vision.recognizer import Recognizer

# From this many pixels a side, a photo of several things is looked at closer.
CROWDED_SIDE = 500
SMALL_OUTLINE = 0.06
# The crop of each is checked, so fewer points than convince by themselves may propose a place.
PROPOSING_INLIERS = 7
# A box over more of the picture than this shows what the cascade has already judged.
NEARLY_WHOLE = 0.35


class Findings(NamedTuple):
    """`checked` regions were judged one by one. `boxes` are the template detector's."""

    checked: list[Region] = []
    boxes: list[Region] = []
    foreground: np.ndarray | None = None


@dataclass(frozen=True, eq=False)
class Locator:
    recognizer: Recognizer
    photo: Photo
    evidence: Evidence
    verdict: Verdict
    threshold: float

    def find(self, watch: Stopwatch) -> Findings:
        detector, findings = self.recognizer.model.detector, Findings()
        if isinstance(detector, Detector):
            with watch.timing("detector"):
                findings = self._by_templates(detector)
        elif detector and self._can_use_patches(detector, watch):
            with watch.timing("detector"):
                findings = self._by_patches(detector)
        if not findings.checked and self._may_be_crowded():
            with watch.timing("tiles"):
                found = find_repeats(self.photo, self.evidence, self._search, self.threshold)
            findings = findings._replace(checked=self._nameable(found))
        return findings

    @property
    def _is_match(self) -> bool:
        return self.verdict.confidence >= self.threshold

    def _outline_areas(self) -> np.ndarray:
        found = outlines(self.evidence, self.verdict.located, self.verdict.scores)
        return np.array([areas(self.photo.shares(each.box)) for each in found])

    def _can_use_patches(self, detector: PatchDetector, watch: Stopwatch) -> bool:
        """After an early exit on an object that fills the photo, the networks are spared here too."""
        if not set(NETWORKS) <= {stage.name for stage in self.recognizer.stages}:
            return False
        # With no box on the stored image, an outline is of that whole image and says little of the object.
        leader = self.recognizer.index_view.class_ids[self.verdict.leader]
        if set(NETWORKS) <= watch.seconds.keys() or leader in detector.class_ids[~detector.drawn]:
            return True
        sizes = self._outline_areas()
        return len(sizes) != 1 or sizes[0] < NEARLY_WHOLE

    def _may_be_crowded(self) -> bool:
        view = self.recognizer.index_view
        if (
            self.photo.side < CROWDED_SIDE
            or self.evidence.query.is_mirrored
            or not self.evidence.keypoint_stages
        ):
            return False
        if self.recognizer.model.cascade.categories(view)[view.present].all():
            return False
        sizes = self._outline_areas()
        if len(sizes) > 1 or (sizes < SMALL_OUTLINE).any():
            return True
        return not len(sizes) and not self._is_match and self.photo.side >= LARGE_SIDE

    def _search(self, picture: Picture) -> Iterator[tuple[Evidence, Verdict]]:
        view = self.recognizer.index_view
        evidence = Evidence(Query.of(view, picture), view, self.evidence.scoring)
        return ((evidence, verdict) for verdict, _ in self.recognizer.cascade(evidence, Stopwatch()))

    def _by_templates(self, detector: Detector) -> Findings:
        stage = self.recognizer.model.classifier
        assert stage
        boxes, heat_map = detector.detect(self.evidence.query.view, stage.classifier)
        mapping = stage.class_mapping(self.recognizer.index_view)
        return Findings(boxes=self._nameable(_renamed(boxes, mapping)), foreground=heat_map)

    def _by_patches(self, detector: PatchDetector) -> Findings:
        view = self.recognizer.index_view
        mapping = view.learned(
            detector, lambda: ClassMapping.of(detector.image_ids, detector.image_classes, view)
        )
        drawn = {mapping.first(each) for each in detector.class_ids[detector.drawn].tolist()}
        leader = int(view.class_ids[self.verdict.leader])
        is_category = self.recognizer.model.cascade.categories(view)[self.verdict.leader]
        if (
            self._is_match
            and not is_category
            and leader not in map(mapping.first, detector.class_ids.tolist())
        ):
            return Findings()
        scan, outlined = self.scan(detector, drawn)
        if self._is_match and not outlined and leader != NO_CLASS and (box := scan.lone_box()) is not None:
            region = Region.of_box(leader, self.verdict.confidence, self.photo.pixels(box))
            return Findings(self._nameable([region]), foreground=scan.coarse.foreground)
        regions = [
            region
            for region in _renamed(scan.regions(outlined), mapping)
            if region.class_id in drawn
            or (self._is_match and region.class_id == leader)
            or areas(self.photo.shares(region.box)) < NEARLY_WHOLE
        ]
        # A class that only ever had boxes, beside other things, has no subject and is shown all the same.
        only_boxed = set(detector.class_ids.tolist()).difference(detector.image_classes.tolist())
        return Findings(self._nameable(regions, only_boxed), foreground=scan.fine.foreground)

    def scan(self, detector: PatchDetector, drawn: set[int]) -> tuple[Scan, list[tuple[Region, int]]]:
        """With geometry's outlines of the `drawn` classes, and their inliers."""
        leader = self.recognizer.index_view.class_ids[self.verdict.leader]
        found = [
            each for each in every_outline(self.evidence, PROPOSING_INLIERS) if each[0].class_id in drawn
        ]
        return Scan(detector, self.photo, self._is_match and leader in drawn), found

    def _nameable(self, regions: list[Region], others: set[int] | None = None) -> list[Region]:
        view = self.recognizer.index_view
        class_ids = {None, *view.class_ids[view.present].tolist(), *(others or ())}
        class_ids -= {NO_CLASS, self.recognizer.background_class or NO_CLASS}
        return [region for region in regions if region.class_id in class_ids]


def _renamed(regions: list[Region], mapping: ClassMapping) -> list[Region]:
    return [
        replace(each, class_id=mapping.first(each.class_id)) for each in regions if each.class_id is not None
    ]
