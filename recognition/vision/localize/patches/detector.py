"""Finds and names things: the head and geometry propose places, and each is judged from its own crop."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from recognition.vision.answer import Region
from recognition.vision.features.siglip import EXTRACTOR as EMBEDDER
from recognition.vision.localize.boxes import WHOLE, areas, covers, overlaps, placed_in, suppress
from recognition.vision.localize.patches.candidates import SAME_PLACE, Candidate, candidates
from recognition.vision.localize.patches.grids import COARSE, FINE, GridEncoder, Patches
from recognition.vision.localize.patches.head import Head, Predictions
from recognition.vision.localize.patches.naming import CropClassifier, Naming
from recognition.vision.localize.patches.voting import MAX_PROPOSALS, Proposals, propose
from recognition.vision.localize.tiles import LARGE_SIDE, Photo, tiles

# The log odds that a box is right: a weight for each of `Candidate.cues`, and an offset.
# `python -m benchmarks.box_confidence` fits them, on held-out training photos of four sets.
WEIGHTS, OFFSET = np.array([6.0, 1.2, 5.3, 4.3]), -7.6
MIN_PROBABILITY = 0.1
# One box of at least this area and support, with no rival of the third, is the photo's only thing.
LONE_AREA, LONE_SUPPORT, RIVAL_SUPPORT = 0.15, 0.5, 0.25
# Boxes of this share of the picture span three or four patches of the fine grid. Smaller ones may be missed.
SMALL_AREA, MANY = 0.02, 6
TILES_ACROSS, TILE_OVERLAP, TILE_EDGE, MIN_TILE_SIDE = 2, 0.3, 0.015, 260
# A head that learned from close-ups is unsure of small things, so boxes with supports in this range get one.
CLOSE_UP_AREA, UNSURE = 0.25, (0.2, 0.75)
SAME_THING, INSIDE = 0.8, 0.75


class Judged(NamedTuple):
    candidate: Candidate
    naming: Naming
    class_id: int

    @property
    def cues(self) -> np.ndarray:
        outline = self.candidate.outline
        geometry = self.candidate.geometry if outline and outline.class_id == self.class_id else 0
        head = self.candidate.support
        return np.array([max(head, geometry), min(head, geometry), self.naming.score, self.naming.likeness])

    @property
    def probability(self) -> float:
        return float(expit(self.cues @ WEIGHTS + OFFSET)) * self.naming.share


@dataclass(frozen=True, eq=False)
class PatchDetector:
    """Labels are places in `class_ids`. `drawn` marks the classes whose boxes were given, and not discovered.

    `image_classes` has the class that each of `image_ids` had in training. `usual_area` is the median share
    of its photo that a training box filled.
    """

    class_ids: np.ndarray
    drawn: np.ndarray
    image_ids: np.ndarray
    image_classes: np.ndarray
    encoder: GridEncoder
    head: Head
    classifier: CropClassifier
    usual_area: float

    def predict(self, photo: Photo, patches: Patches) -> Predictions:
        extract = photo.extract or (lambda extractor: extractor.extract(photo.picture))
        return self.head(self.encoder(extract, patches))


@dataclass(frozen=True, eq=False)
class Scan:
    """One photo under the detector. Each look is taken only when it is asked for."""

    detector: PatchDetector
    photo: Photo
    expects_a_thing: bool = False
    """Whether the photo as a whole was taken for one of the classes."""

    @cached_property
    def coarse(self) -> Predictions:
        """From the passes that the cascade has already made."""
        return self.detector.predict(self.photo, COARSE)

    @cached_property
    def fine(self) -> Predictions:
        return self.detector.predict(self.photo, FINE)

    def lone_box(self) -> np.ndarray | None:
        boxes, supports = propose([self.coarse])
        is_lone = len(boxes) and supports[0] >= LONE_SUPPORT and (supports[1:] < RIVAL_SUPPORT).all()
        return boxes[0] if is_lone and areas(boxes[0]) >= LONE_AREA else None

    def judged(self, outlines: Sequence[tuple[Region, int]]) -> list[Judged]:
        """Best first, with no doubles. `outlines` come with their inliers."""
        judged = []
        for each in candidates(self._refined(self._proposals()), outlines, self.photo)[:MAX_PROPOSALS]:
            naming = self.detector.classifier(EMBEDDER.vector(EMBEDDER.extract(self.photo.crop(each.box))))
            judged.append(Judged(each, naming, int(self.detector.class_ids[naming.label])))
        boxes = np.array([each.candidate.box for each in judged]).reshape(-1, 4)
        labels = np.array([each.class_id for each in judged])
        doubles = (covers(boxes, boxes) > INSIDE) & (labels[:, None] == labels)
        return [judged[row] for row in suppress(np.array([each.probability for each in judged]), doubles)]

    def regions(self, outlines: Sequence[tuple[Region, int]]) -> list[Region]:
        return [self._region(each) for each in self.judged(outlines) if each.probability >= MIN_PROBABILITY]

    def _region(self, judged: Judged) -> Region:
        outline = judged.candidate.outline
        box = self.photo.shares(outline.box) if outline and outline.class_id == judged.class_id else None
        if (
            outline
            and box is not None
            and overlaps(box[None], judged.candidate.box[None]).item() >= SAME_THING
        ):
            return replace(outline, score=judged.probability)
        return Region.of_box(judged.class_id, judged.probability, self.photo.pixels(judged.candidate.box))

    def _refined(self, proposals: Proposals) -> Proposals:
        """Looks again at each unsure box, framed as the training photos framed their things."""
        area = self.detector.usual_area
        parts = [proposals]
        boxes, supports = proposals
        # A part of a surer box would look like a whole thing from close up.
        is_part = ((covers(boxes, boxes) > SAME_PLACE) & (supports[:, None] < supports)).any(axis=1)
        for box, support in zip(boxes[~is_part], supports[~is_part], strict=True):
            if area >= CLOSE_UP_AREA and UNSURE[0] <= support < UNSURE[1] and areas(box) < area / 2:
                margin = (area**-0.5 - 1) / 2
                window = placed_in(box, WHOLE + margin * np.array([-1, -1, 1, 1])).clip(0, 1)
                closer = propose([self.detector.predict(Photo(self.photo.crop(window)), COARSE)])
                better = closer.supports > support
                parts.append(Proposals(placed_in(window, closer.boxes[better]), closer.supports[better]))
        return _joined(parts)

    def _proposals(self) -> Proposals:
        whole = propose([self.coarse, self.fine])
        sizes = areas(whole.boxes[whole.supports >= RIVAL_SUPPORT])
        is_missing = not len(sizes) and (self.expects_a_thing or self.photo.side >= LARGE_SIDE)
        if not (is_missing or len(sizes) >= MANY or (sizes < SMALL_AREA).any()):
            return whole
        parts = [whole]
        for tile in tiles(self.photo, TILES_ACROSS, TILE_OVERLAP, MIN_TILE_SIDE):
            boxes, supports = propose([self.detector.predict(Photo(self.photo.crop(tile)), FINE)])
            # A box on a tile's inner edge is cut off, and is whole in a neighbour or in the whole photo.
            cut = (np.abs(boxes - (0, 0, 1, 1)) < TILE_EDGE) & (tile != (0, 0, 1, 1))
            parts.append(Proposals(placed_in(tile, boxes[~cut.any(axis=1)]), supports[~cut.any(axis=1)]))
        return _joined(parts)


def _joined(parts: Sequence[Proposals]) -> Proposals:
    """The best at each place. One look's own boxes may overlap more, as things that lie on each other do."""
    boxes, supports = map(np.concatenate, zip(*parts, strict=True))
    rows = suppress(supports, overlaps(boxes, boxes) > (SAME_PLACE if len(parts) > 1 else 1))
    return Proposals(boxes[rows], supports[rows])
