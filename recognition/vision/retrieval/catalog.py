"""The indexed images under today's labels.

Scores go to *subjects*: each class is one, and so is each unlabelled image.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from recognition.vision.retrieval.postings import Hits, Postings
from recognition.vision.retrieval.segment import Images, Segment
from recognition.vision.retrieval.vocabulary import Words

if TYPE_CHECKING:
    from recognition.vision.retrieval.published import LeafCounts

NO_CLASS = -1
MASKED = -1


@dataclass(frozen=True, eq=False)
class Catalog:
    """Rows run through the segments in order. `owners` gives each row's subject, or `MASKED`.

    `class_ids` gives each subject's class, or `NO_CLASS`. Classes come first, in order of id.
    """

    segments: Sequence[Segment]
    first_rows: np.ndarray
    image_ids: np.ndarray
    owners: np.ndarray
    class_ids: np.ndarray
    _derived: dict[tuple[str, ...], Any] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, segments: Sequence[Segment], classes: Mapping[int, int | None]) -> "Catalog":
        """An image that `classes` lacks is masked, and so is a second copy of one."""
        image_ids = np.concatenate([segment.images.ids for segment in segments])
        live = np.zeros(len(image_ids), bool)
        live[np.unique(image_ids, return_index=True)[1]] = True
        live &= np.array([image_id in classes for image_id in image_ids.tolist()])
        found = (classes.get(image_id) for image_id in image_ids.tolist())
        labels = np.array([NO_CLASS if class_id is None else class_id for class_id in found], np.int64)
        labelled, unlabelled = live & (labels != NO_CLASS), live & (labels == NO_CLASS)
        owners = np.full(len(image_ids), MASKED, np.int32)
        class_ids, owners[labelled] = np.unique(labels[labelled], return_inverse=True)
        owners[unlabelled] = len(class_ids) + np.arange(unlabelled.sum())
        first_rows = np.cumsum([0] + [len(segment.images.ids) for segment in segments[:-1]])
        return cls(segments, first_rows, image_ids, owners, np.append(class_ids, labels[unlabelled]))

    def without(self, rows: np.ndarray) -> "Catalog":
        """The same subjects, with the rows of this mask left out."""
        return replace(self, owners=np.where(rows, np.int32(MASKED), self.owners))

    @property
    def subjects(self) -> int:
        return len(self.class_ids)

    @cached_property
    def live_rows(self) -> np.ndarray:
        return np.flatnonzero(self.owners != MASKED)

    @cached_property
    def present(self) -> np.ndarray:
        """For each subject, whether it has an image that is not masked."""
        return np.bincount(self.owners[self.live_rows], minlength=self.subjects) > 0

    def locate(self, row: int) -> tuple[Images, int]:
        segment, place = self._segment_of(row)
        return segment.images, place

    def _segment_of(self, row: int) -> tuple[Segment, int]:
        number = int(np.searchsorted(self.first_rows, row, side="right")) - 1
        return self.segments[number], int(row - self.first_rows[number])

    def hits(self, descriptor: str, words: Words) -> Hits:
        parts = zip(self.indexes(descriptor), self.first_rows, strict=True)
        return Hits.merged([postings.hits(words, first_row) for postings, first_row in parts])

    def words_of(self, descriptor: str, row: int) -> Words:
        segment, place = self._segment_of(row)
        return cast(Postings, segment.indexes[descriptor]).words_of(place)

    def indexes(self, descriptor: str) -> list[Any]:
        return [segment.indexes[descriptor] for segment in self.segments]

    def best_of_subjects(self, image_scores: np.ndarray) -> np.ndarray:
        best = np.zeros(self.subjects)
        np.maximum.at(best, self.owners[self.live_rows], image_scores[self.live_rows])
        return best

    def feature_counts(self, descriptor: str) -> tuple[np.ndarray, np.ndarray]:
        """How many features each row has, and each subject."""
        if (key := ("features", descriptor)) not in self._derived:
            counts = np.concatenate([postings.counts for postings in self.indexes(descriptor)])
            sizes = np.bincount(self.owners[self.live_rows], counts[self.live_rows], self.subjects)
            self._derived[key] = counts, sizes
        return self._derived[key]

    def leaf_counts(self, descriptor: str) -> tuple["LeafCounts", "LeafCounts"]:
        """For the published scorings: by row, and by subject."""
        # SciPy takes a while to import, and the default scoring does without it.
        from recognition.vision.retrieval.published import LeafCounts

        if (key := ("leaves", descriptor)) not in self._derived:
            counts, rows = LeafCounts.of_images(self.indexes(descriptor)), len(self.owners)
            itself = np.where(self.owners == MASKED, MASKED, np.arange(rows))
            self._derived[key] = counts.merged(itself, rows), counts.merged(self.owners, self.subjects)
        return self._derived[key]
