"""The index of a batch of images. A model has one; images added since training get small ones."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from recognition.vision import manifest, persistence
from recognition.vision.corpus import Corpus, Example, Progress
from recognition.vision.features.base import Extractor
from recognition.vision.features.margins import MARGINS, STEPS
from recognition.vision.features.swatches import SWATCHES
from recognition.vision.retrieval.postings import Postings
from recognition.vision.retrieval.stage import Stage
from recognition.vision.retrieval.vectors import Vectors

IMAGES = "images"
INDEX = "index"
IMAGE_EXTRACTORS: list[Extractor] = [SWATCHES, MARGINS]


@dataclass(frozen=True, eq=False)
class Images:
    """A row an image. `boxes` has the part that shows its class, as shares of its width and height."""

    ids: np.ndarray
    extents: np.ndarray
    boxes: np.ndarray
    swatches: np.ndarray

    @classmethod
    def of(cls, corpus: Corpus) -> "Images":
        copies = [corpus.store.features(example.image_id, SWATCHES) for example in corpus.examples]
        return cls(
            np.array([example.image_id for example in corpus.examples], np.int64),
            np.array([copy.extent for copy in copies], np.float32),
            np.array([_object_box(example, corpus) for example in corpus.examples], np.float32),
            Vectors.build(copies).values,
        )


def _object_box(example: Example, corpus: Corpus) -> tuple[float, ...]:
    boxes = [box for box in example.boxes if box.class_id == example.class_id]
    if len(boxes) == 1:
        return boxes[0].x1, boxes[0].y1, boxes[0].x2, boxes[0].y2
    return tuple(corpus.store.features(example.image_id, MARGINS).descriptors[0] / STEPS)


def build_index(corpus: Corpus, stage: Stage, progress: Progress) -> Postings | Vectors:
    features = corpus.each_features(stage.extractor, progress)
    if stage.vocabulary is None:
        return Vectors.build(features)
    return Postings.build(stage.vocabulary, features, with_frames=stage.extractor.layout == "keypoints")


@dataclass(frozen=True, eq=False)
class Segment:
    images: Images
    indexes: Mapping[str, Postings | Vectors]

    @classmethod
    def of(cls, corpus: Corpus, stages: Iterable[Stage]) -> "Segment":
        return cls(
            Images.of(corpus), {stage.name: build_index(corpus, stage, lambda _: None) for stage in stages}
        )

    def save(self, folder: Path) -> None:
        persistence.save(folder / IMAGES, self.images)
        for name, index in self.indexes.items():
            persistence.save(folder / name / INDEX, index)
        manifest.seal(folder, [IMAGES, *self.indexes], indexes=list(self.indexes))

    @classmethod
    def load(cls, folder: Path) -> "Segment":
        return cls.map(folder, manifest.read(folder)["indexes"])

    @classmethod
    def map(cls, folder: Path, names: Iterable[str]) -> "Segment":
        """Takes the files on trust, as `load` does not."""
        indexes = {name: persistence.load(folder / name / INDEX, Postings, Vectors) for name in names}
        return cls(persistence.load(folder / IMAGES, Images), indexes)
