"""What is extracted from a stored image, as against a query."""

from collections.abc import Callable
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
