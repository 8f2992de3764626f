"""The images that a model is trained on, as training sees them."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, Protocol

import numpy as np

from recognition.pictures.picture import WORKING_SIDE, Corners, Picture
from recognition.vision.features.base import Extractor, Features

Progress = Callable[[float], None]
"""Hears the share done so far, from 0 to 1. It may raise to cancel the work."""


@dataclass(frozen=True)
class Box:
    """Corners are shares of the upright picture's width and height."""

    class_id: int
    x1: float
    y1: float
    x2: float
    y2: float


@dataclass(frozen=True)
class Example:
    """Examples of one `group` (copies of a picture, one shoot) stay on one side of every split."""

    image_id: int
    class_id: int | None
    group: int
    boxes: tuple[Box, ...] = ()

    @property
    def own_boxes(self) -> list[Corners]:
        """Where the image shows its class, the largest first. With none, that is anywhere."""
        own = [(box.x1, box.y1, box.x2, box.y2) for box in self.boxes if box.class_id == self.class_id]
        return sorted(own, key=lambda box: ((box[0] - box[2]) * (box[3] - box[1]), box))

    @property
    def part_checksum(self) -> int:
        """Changes when the part that the image teaches does."""
        return zlib.crc32(np.array(self.own_boxes, np.float32).tobytes())


class Rendering(Protocol):
    """A frozen dataclass that makes another picture of a stored one. Its `repr` keys a cache."""

    @property
    def name(self) -> str: ...

    def render(self, picture: Picture) -> Picture: ...


@dataclass(frozen=True)
class Crop:
    corners: Corners

    name: ClassVar[str] = "crop"

    def render(self, picture: Picture) -> Picture:
        return picture.cropped(self.corners)


class ImageStore(Protocol):
    def picture(self, image_id: int, side: int = WORKING_SIDE) -> Picture: ...

    def features(self, image_id: int, extractor: Extractor, rendering: Rendering | None = None) -> Features:
        """What `extractor` gives for the stored image, from a cache where there is one."""


@dataclass(frozen=True)
class Corpus:
    """Images of `background_class` show nothing of interest."""

    examples: Sequence[Example]
    store: ImageStore
    background_class: int | None = None
    class_names: Mapping[int, str] = field(default_factory=dict)

    def subset(self, image_ids: Iterable[int]) -> Corpus:
        kept = set(image_ids)
        return replace(self, examples=[example for example in self.examples if example.image_id in kept])

    def object_features(self, example: Example, extractor: Extractor) -> Features:
        """Of the largest box of the image's class, if it has any."""
        return self.store.features(example.image_id, extractor, *map(Crop, example.own_boxes[:1]))

    def each_features(self, extractor: Extractor, progress: Progress) -> Iterator[Features]:
        for done, example in enumerate(self.examples):
            progress(done / len(self.examples))
            yield self.store.features(example.image_id, extractor)


def part_of(progress: Progress, start: float, stop: float) -> Progress:
    """The progress of a step that takes the whole from `start` to `stop`."""
    return lambda share: progress(start + share * (stop - start))
