"""One picture, with what has been computed from it so far."""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from recognition.pictures.picture import Picture
from recognition.vision.corpus import Corpus, Example, ImageStore
from recognition.vision.features.base import Extractor, Features
from recognition.vision.features.dense import Patches, PatchSource


class View:
    """Hand the same view to the classifier, the detector and the pyramid vote, and they share their work."""

    def __init__(
        self, picture: Callable[[], Picture], features: Callable[[Extractor], Features] | None = None
    ) -> None:
        self._picture = picture
        self._features = features or (lambda extractor: extractor.extract(self.picture))
        self._patches: dict[PatchSource | Extractor, Patches] = {}
        self.scores: dict[object, np.ndarray] = {}

    @classmethod
    def of(cls, picture: Picture, features: Callable[[Extractor], Features] | None = None) -> View:
        """`features` lets a caller supply what it has already extracted."""
        return cls(lambda: picture, features)

    @classmethod
    def stored(cls, store: ImageStore, image_id: int) -> View:
        return cls(lambda: store.picture(image_id), lambda extractor: store.features(image_id, extractor))

    @classmethod
    def of_object(cls, corpus: Corpus, example: Example) -> View:
        """The training region: the boxes of its class, or else the whole picture."""
        whole = cls.stored(corpus.store, example.image_id)
        return _Boxed(whole, corpus, example) if example.own_boxes else whole

    @cached_property
    def picture(self) -> Picture:
        return self._picture()

    def patches(self, source: PatchSource) -> Patches:
        if source not in self._patches:
            self._patches[source] = source.patches(self.picture)
        return self._patches[source]

    def extracted(self, extractor: Extractor) -> Patches:
        if extractor not in self._patches:
            found = self._features(extractor)
            centres = found.frames[:, :2] / np.array(found.extent, np.float32)
            self._patches[extractor] = Patches(found.descriptors.astype(np.float32), centres)
        return self._patches[extractor]


class _Boxed(View):
    """Patches keep their place and scale in the picture, since queries come uncropped."""

    def __init__(self, whole: View, corpus: Corpus, example: Example) -> None:
        super().__init__(lambda: whole.picture, partial(corpus.object_features, example))
        self._whole, self._boxes = whole, example.own_boxes

    def patches(self, source: PatchSource) -> Patches:
        return self._whole.patches(source).inside(self._boxes)

    def extracted(self, extractor: Extractor) -> Patches:
        # An embedding has no places to choose among, so it is made of a crop.
        if extractor.layout == "whole":
            return super().extracted(extractor)
        return self._whole.extracted(extractor).inside(self._boxes)
