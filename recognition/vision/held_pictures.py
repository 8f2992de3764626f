"""An image store for pictures that are already in memory."""

from collections.abc import Mapping

from recognition.pictures.picture import WORKING_SIDE, Picture
from recognition.vision.corpus import Rendering
from recognition.vision.features.base import Extractor, Features
from recognition.vision.features.stored import extract_stored


class HeldPictures:
    def __init__(self, pictures: Mapping[int, Picture]) -> None:
        self._pictures = pictures
        self._features: dict[tuple[int, Extractor, Rendering | None], Features] = {}

    def picture(self, image_id: int, side: int = WORKING_SIDE) -> Picture:
        return self._pictures[image_id].within(side)

    def features(self, image_id: int, extractor: Extractor, rendering: Rendering | None = None) -> Features:
        if (key := (image_id, extractor, rendering)) not in self._features:
            self._features[key] = extract_stored(extractor, self._pictures[image_id].within, rendering)
        return self._features[key]
