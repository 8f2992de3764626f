"""An image store for pictures that are already in memory."""

from collections.abc import Mapping

from recognition.vision.features.base import Extractor, Features
from recognition.vision.features.stored import extract_stored
from recognition.vision.picture import WORKING_SIDE, Picture


class HeldPictures:
    def __init__(self, pictures: Mapping[int, Picture]) -> None:
        self._pictures = pictures
        self._features: dict[tuple[int, Extractor], Features] = {}

    def picture(self, image_id: int, side: int = WORKING_SIDE) -> Picture:
        return self._pictures[image_id].within(side)

    def features(self, image_id: int, extractor: Extractor) -> Features:
        if (image_id, extractor) not in self._features:
            self._features[image_id, extractor] = extract_stored(extractor, self._pictures[image_id].within)
        return self._features[image_id, extractor]
