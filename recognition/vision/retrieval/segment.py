"""The index of a batch of images. A model has one; images added since training get small ones."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from recognition.vision import manifest, persistence
from recognition.vision.corpus import Corpus, Example
from recognition.vision.features.base import Extractor
from recognition.vision.features.swatches import MARGINS, STEPS, SWATCHES
from recognition.vision.retrieval.postings import Postings
from recognition.vision.retrieval.vectors import Vectors
from recognition.vision.studio import are_studio

if TYPE_CHECKING:
    from recognition.vision.stages.base import Stage

IMAGES = "images"
INDEX = "index"
IMAGE_EXTRACTORS: list[Extractor] = [SWATCHES, MARGINS]

Index = Postings | Vectors


@dataclass(frozen=True, eq=False)
class Images:
    """A row an image. `boxes` has the part that shows its class, as shares of its width and height."""

    ids: np.ndarray
    extents: np.ndarray
    boxes: np.ndarray
    swatches: np.ndarray
    part_checksums: np.ndarray | None = None
    """None in format 1, which indexed each image whole."""

    @cached_property
    def studio(self) -> np.ndarray:
        return are_studio(self.swatches)

    @classmethod
    def of(cls, corpus: Corpus) -> Images:
        copies = [corpus.store.features(example.image_id, SWATCHES) for example in corpus.examples]
        return cls(
            np.array([example.image_id for example in corpus.examples], np.int64),
            np.array([copy.extent for copy in copies], np.float32),
            np.array([_object_box(example, corpus) for example in corpus.examples], np.float32),
            np.concatenate([copy.descriptors for copy in copies]),
            np.array([example.part_checksum for example in corpus.examples], np.uint32),
        )


def _object_box(example: Example, corpus: Corpus) -> tuple[float, ...]:
    if example.own_boxes:
        return example.own_boxes[0]
    return tuple(corpus.store.features(example.image_id, MARGINS).descriptors[0] / STEPS)


@dataclass(frozen=True, eq=False)
class Segment:
    images: Images
    indexes: Mapping[str, Index]

    @classmethod
    def of(cls, corpus: Corpus, stages: Iterable[Stage]) -> Segment:
        built = {stage.name: stage.index(corpus, lambda _: None) for stage in stages}
        return cls(Images.of(corpus), {name: index for name, index in built.items() if index})

    def save(self, folder: Path) -> None:
        persistence.save(folder / IMAGES, self.images)
        for name, index in self.indexes.items():
            persistence.save(folder / name / INDEX, index)
        manifest.seal(folder, [IMAGES, *self.indexes], indexes=list(self.indexes))

    @classmethod
    def load(cls, folder: Path) -> Segment:
        return cls.map(folder, manifest.read(folder)["indexes"])

    @classmethod
    def map(cls, folder: Path, names: Iterable[str]) -> Segment:
        """Takes the files on trust, as `load` does not."""
        indexed = (name for name in names if (folder / name / INDEX).exists())
        indexes = {name: persistence.load(folder / name / INDEX, Postings, Vectors) for name in indexed}
        return cls(persistence.load(folder / IMAGES, Images), indexes)
