"""What is extracted from a stored image, as against a query, and a store that is all in memory."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from recognition.pictures.picture import WORKING_SIDE, Picture
from recognition.vision.corpus import Rendering
from recognition.vision.features.base import Extractor, Features
from recognition.vision.features.sift import Sift
from recognition.vision.features.surf import Surf

LARGE_SIDE = 2000
DETAIL_SIDE = 1600
DETAIL_TILES = 12
DETAIL_BUDGET = 2400


def extract_stored(
    extractor: Extractor, picture_at: Callable[[int], Picture], rendering: Rendering | None = None
) -> Features:
    """`picture_at(side)` decodes the image. It keeps fewer keypoints than a query, which may be cluttered."""
    picture = picture_at(WORKING_SIDE)
    if rendering:
        return extractor.extract(rendering.render(picture))
    if isinstance(extractor, Surf) and max(picture.full_size) >= LARGE_SIDE:
        # Fine points from every part let a small crop find a large scan. SIFT would take seven times as long.
        detailed = replace(extractor, side=DETAIL_SIDE, budget=DETAIL_BUDGET, tiles=DETAIL_TILES)
        return detailed.extract(picture_at(DETAIL_SIDE))
    if isinstance(extractor, Sift | Surf):
        extractor = replace(extractor, budget=extractor.stored_budget)
    return extractor.extract(picture)


class MemoryStore:
    def __init__(self, pictures: Mapping[int, Picture]) -> None:
        self._pictures = pictures
        self._features: dict[tuple[int, Extractor, Rendering | None], Features] = {}

    def picture(self, image_id: int, side: int = WORKING_SIDE) -> Picture:
        return self._pictures[image_id].within(side)

    def features(self, image_id: int, extractor: Extractor, rendering: Rendering | None = None) -> Features:
        if (key := (image_id, extractor, rendering)) not in self._features:
            self._features[key] = extract_stored(extractor, self._pictures[image_id].within, rendering)
        return self._features[key]
