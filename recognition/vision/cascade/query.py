"""One query's features and their hits in the index, each worked out once and only when asked for."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING

import numpy as np

from recognition.pictures.picture import Picture
from recognition.vision.classify.view import View
from recognition.vision.corpus import ImageStore
from recognition.vision.features.base import Extractor, Features
from recognition.vision.features.sift import Sift
from recognition.vision.retrieval.index_view import IndexView
from recognition.vision.retrieval.overlay import Overlay
from recognition.vision.retrieval.postings import Hits, pairs_in
from recognition.vision.retrieval.verification import Fit, verify
from recognition.vision.retrieval.vocabulary import Words

if TYPE_CHECKING:
    from recognition.vision.stages.tree import TreeStage

PROBES = 4


class Query:
    """Nothing here depends on labels or masks, so training can ask again with other images left out."""

    is_mirrored = False
    image_id: int | None = None
    """Set if the query is a stored image."""

    def __init__(
        self, index_view: IndexView, picture: Callable[[], Picture], extract: Callable[[Extractor], Features]
    ) -> None:
        self.extract = cache(extract)
        self.view = View(picture, self.extract)
        self._index_view = index_view
        self._hits: dict[TreeStage, Hits] = {}
        self._fits: dict[tuple[int, int], Fit | None] = {}
        self._overlays: dict[Fit, Overlay] = {}

    @classmethod
    def of(cls, index_view: IndexView, picture: Picture) -> Query:
        return cls(index_view, lambda: picture, lambda extractor: extractor.extract(picture))

    @classmethod
    def stored(cls, index_view: IndexView, store: ImageStore, image_id: int) -> Query:
        query = cls(index_view, partial(store.picture, image_id), partial(store.features, image_id))
        query.image_id = image_id
        return query

    def mirrored(self, stage: TreeStage) -> Query | None:
        """The query as seen in a mirror, for this one stage; None if that would take a new extraction."""
        if not isinstance(stage.extractor, Sift):
            return None
        features = stage.extractor.mirrored(self.features(stage))
        query = Query(self._index_view, self.view.picture.mirrored, lambda _: features)
        query.is_mirrored = True
        return query

    def features(self, stage: TreeStage) -> Features:
        return self.extract(stage.extractor)

    def words(self, stage: TreeStage, probes: int) -> Words:
        return stage.vocabulary.words(self.features(stage).descriptors, probes)

    def hits(self, stage: TreeStage) -> Hits:
        if stage not in self._hits:
            self._hits[stage] = self._index_view.hits(stage.name, self.words(stage, PROBES))
        return self._hits[stage]

    def pairs(self, row: int, stages: Sequence[TreeStage]) -> tuple[np.ndarray, np.ndarray]:
        """The stored and the query frames of the hits in one image, closest signatures first."""
        frames = [self.features(stage).frames for stage in stages]
        return pairs_in(row, [self.hits(stage) for stage in stages], frames)

    def fit(self, row: int, stages: Sequence[TreeStage]) -> Fit | None:
        """`stages` are the keypoint stages that have run so far."""
        if (key := (row, len(stages))) not in self._fits:
            images, place = self._index_view.locate(row)
            self._fits[key] = verify(*self.pairs(row, stages), images.extents[place])
        return self._fits[key]

    def overlay(self, row: int, fit: Fit) -> Overlay:
        if fit not in self._overlays:
            self._overlays[fit] = Overlay.of(*self._index_view.locate(row), self.view.picture, fit)
        return self._overlays[fit]
