"""The images that a model is trained on, as training sees them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from recognition.vision.features.base import Extractor, Features
from recognition.vision.picture import WORKING_SIDE, Picture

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


class ImageStore(Protocol):
    def picture(self, image_id: int, side: int = WORKING_SIDE) -> Picture: ...

    def features(self, image_id: int, extractor: Extractor) -> Features:
        """What `extractor` gives for the stored image, from a cache where there is one."""


@dataclass(frozen=True)
class Corpus:
    """Images of `background_class` show nothing of interest."""

    examples: Sequence[Example]
    store: ImageStore
    background_class: int | None = None

    def subset(self, image_ids: Iterable[int]) -> "Corpus":
        kept = set(image_ids)
        return replace(self, examples=[example for example in self.examples if example.image_id in kept])

    def each_features(self, extractor: Extractor, progress: Progress) -> Iterator[Features]:
        for done, example in enumerate(self.examples):
            progress(done / len(self.examples))
            yield self.store.features(example.image_id, extractor)


def part_of(progress: Progress, start: float, stop: float) -> Progress:
    """The progress of a step that takes the whole from `start` to `stop`."""
    return lambda share: progress(start + share * (stop - start))
