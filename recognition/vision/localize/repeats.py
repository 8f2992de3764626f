"""Finds every copy of the stored objects in a crowded photo, such as one of a shelf.

Keypoints of each tile propose places. Each place is then searched as a photo of its own, so that look-alikes
are told apart, and its confidence means what any other does.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from recognition.pictures.picture import Picture
from recognition.vision.answer import Region
from recognition.vision.cascade.evidence import Evidence
from recognition.vision.cascade.outlines import every_outline, outline_of
from recognition.vision.cascade.verdict import NEAR_CERTAIN, Verdict
from recognition.vision.localize.boxes import WHOLE, areas, covers, placed_in, suppress
from recognition.vision.localize.tiles import Photo, tiles

LEVELS, OVERLAP = (2, 4), 0.15
# A tile with fewer pixels than SIFT works at shows little that the level above did not.
MIN_TILE_SIDE = 400
MAX_PLACES = 120
SAME_PLACE = 0.5
MARGIN = 0.06
# An outline that is mostly outside its photo is of a thing that is hardly in it.
MIN_VISIBLE = 0.3

Search = Callable[[Picture], Iterator[tuple[Evidence, Verdict]]]
"""The cascade on a picture, stage by stage."""


def find_repeats(photo: Photo, whole: Evidence, search: Search, threshold: float) -> list[Region]:
    found = every_outline(whole)
    for tile in np.concatenate([tiles(photo, across, OVERLAP, MIN_TILE_SIDE) for across in LEVELS]):
        picture = photo.crop(tile)
        evidence, _ = next(search(picture))
        found += [(_placed(each, picture, tile, photo), inliers) for each, inliers in every_outline(evidence)]
    found = [(outline, inliers) for outline, inliers in found if _is_visible(outline)]
    named = (_named(photo, each, search) for each in _distinct(found)[:MAX_PLACES])
    return _distinct([(region, region.score) for region in named if region and region.score >= threshold])


def _distinct(ranked: list[tuple[Region, int]] | list[tuple[Region, float]]) -> list[Region]:
    boxes = np.array([region.box for region, _ in ranked]).reshape(-1, 4)
    rows = suppress(np.array([rank for _, rank in ranked], float), covers(boxes, boxes) > SAME_PLACE)
    return [ranked[row][0] for row in rows]


def _is_visible(outline: Region) -> bool:
    points = np.array(outline.polygon)
    return bool(areas(np.array(outline.box)) >= MIN_VISIBLE * np.ptp(points, axis=0).prod())


def _named(photo: Photo, place: Region, search: Search) -> Region | None:
    window = placed_in(photo.shares(place.box), WHOLE + MARGIN * np.array([-1, -1, 1, 1])).clip(0, 1)
    picture, best = photo.crop(window), None
    for evidence, verdict in search(picture):
        match = next((each for each in verdict.located if each.subject == verdict.leader), None)
        best = outline_of(evidence, match, verdict.confidence) if match else None
        if match and match.fit.identical and verdict.confidence >= NEAR_CERTAIN:
            break
    return best and _placed(best, picture, window, photo)


def _placed(outline: Region, part: Picture, window: np.ndarray, photo: Photo) -> Region:
    """From pixels of `part`, which is `window` of the photo, to pixels of the photo."""
    corners = photo.pixels(window).reshape(2, 2)
    points = corners[0] + np.divide(outline.polygon, part.full_size) * (corners[1] - corners[0])
    placed = Region.of_polygon(outline.class_id, outline.score, points, photo.picture.full_size)
    return replace(placed, image_id=outline.image_id)
