"""What is extracted from a stored image, as against a query."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from recognition.vision.features.base import Extractor, Features
from recognition.vision.picture import WORKING_SIDE, Picture


def extract_stored(extractor: Extractor, picture_at: Callable[[int], Picture]) -> Features:
    """`picture_at(side)` decodes the image. It keeps fewer keypoints than a query, which may be cluttered."""
    picture = picture_at(WORKING_SIDE)
    if extractor.layout != "keypoints":
        return extractor.extract(picture)
    detector: Any = extractor
    return replace(detector, budget=detector.stored_budget).extract(picture)
