"""The indexed images under today's labels.

Scores go to *subjects*: each class is one, and so is each unlabelled image.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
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
BASELINE_SUBJECTS = 16


@dataclass(frozen=True, eq=False)
class IndexView:
    """Rows run through the segments in order. `owners` gives each row's subject, or `MASKED`.

    `class_ids` gives each subject's class, or `NO_CLASS`. Classes come first, in order of id.
    `labels` and `training_owners` are owners too: before any mask, and of the rows that stages fit to.
    """

    segments: Sequence[Segment]
    first_rows: np.ndarray
    image_ids: np.ndarray
    owners: np.ndarray
    class_ids: np.ndarray
    labels: np.ndarray
    training_owners: np.ndarray
    _learned: dict[Hashable, Any] = field(default_factory=dict, repr=False)
    _derived: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, segments: Sequence[Segment], classes: Mapping[int, int | None]) -> IndexView:
        """An image that `classes` lacks is masked, and so is one that a later segment has again."""
        image_ids = np.concatenate([segment.images.ids for segment in segments])
        live = np.zeros(len(image_ids), bool)
        live[::-1][np.unique(image_ids[::-1], return_index=True)[1]] = True
        live &= np.array([image_id in classes for image_id in image_ids.tolist()])
        found = (classes.get(image_id) for image_id in image_ids.tolist())
        labels = np.array([NO_CLASS if class_id is None else class_id for class_id in found], np.int64)
        labelled, unlabelled = live & (labels != NO_CLASS), live & (labels == NO_CLASS)
        owners = np.full(len(image_ids), MASKED, np.int32)
        class_ids, owners[labelled] = np.unique(labels[labelled], return_inverse=True)
        owners[unlabelled] = len(class_ids) + np.arange(unlabelled.sum())
        first_rows = np.cumsum([0] + [len(segment.images.ids) for segment in segments[:-1]])
        class_ids = np.append(class_ids, labels[unlabelled])
        return cls(segments, first_rows, image_ids, owners, class_ids, labels=owners, training_owners=owners)

    def without(self, rows: np.ndarray) -> IndexView:
        """The same subjects, with the rows of this mask left out."""
        return replace(self, owners=np.where(rows, np.int32(MASKED), self.owners))

    def unfitted_to(self, rows: np.ndarray) -> IndexView:
        """The rows of this mask can still be found, but no stage learns from them."""
        return replace(
            self, training_owners=np.where(rows, np.int32(MASKED), self.training_owners), _learned={}
        )

    def learned[T](self, key: Hashable, make: Callable[[], T]) -> T:
        """What a stage has worked out from `training_owners`. Masked copies of this index view share it."""
        return _remembered(self._learned, key, make)

    def derived[T](self, key: Hashable, make: Callable[[], T]) -> T:
        """What has been worked out from `owners`."""
        return _remembered(self._derived, key, make)

    @property
    def subjects(self) -> int:
        return len(self.class_ids)

    @cached_property
    def live_rows(self) -> np.ndarray:
        return np.flatnonzero(self.owners != MASKED)

    @cached_property
    def sizes(self) -> np.ndarray:
        """For each subject, how many of its images are not masked."""
        return np.bincount(self.owners[self.live_rows], minlength=self.subjects)

    @cached_property
    def present(self) -> np.ndarray:
        return self.sizes > 0

    @cached_property
    def studio(self) -> np.ndarray:
        """For each row, whether it is a studio picture."""
        return np.concatenate([segment.images.studio for segment in self.segments])

    @cached_property
    def domains(self) -> list[IndexView]:
        """The studio pictures and the other ones apart, if there are both. The larger domain is first."""
        domains = [self.without(self.studio), self.without(~self.studio)]
        return sorted((each for each in domains if each.present.any()), key=lambda each: -len(each.live_rows))

    def share_of_images(self, rows: np.ndarray) -> np.ndarray:
        """For each subject, the share of its images that this mask has."""
        live = self.live_rows
        return np.bincount(self.owners[live], rows[live], self.subjects) / np.maximum(self.sizes, 1)

    def subject_of(self, class_id: int | None, image_id: int | None) -> np.ndarray:
        """The subject of a class, or else of an unlabelled image: one, or none if there is no such."""
        if class_id is not None:
            return np.flatnonzero(self.class_ids == class_id)
        return self.owners[(self.image_ids == image_id) & (self.owners != MASKED)]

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

    def baseline(self, scores: np.ndarray) -> float:
        """The mean of the best few subjects' scores: what a subject must stand out from.

        They are always fewer than all, or training could tell an unknown thing by its class being left out.
        """
        present = scores[self.present]
        count = max(1, min(BASELINE_SUBJECTS, self.subjects - 1, len(present)))
        return float(np.partition(present, -count)[-count:].mean())

    def margins(self, scores: np.ndarray) -> np.ndarray:
        """Each subject's score, less the best of the others' or 0."""
        second, best = np.partition(np.append(scores[self.present], [0, 0]), -2)[-2:]
        return scores - np.where(scores >= best, second, best)

    def feature_counts(self, descriptor: str) -> tuple[np.ndarray, np.ndarray]:
        """How many features each row has, and each subject."""

        def count() -> tuple[np.ndarray, np.ndarray]:
            counts = np.concatenate([postings.counts for postings in self.indexes(descriptor)])
            return counts, np.bincount(self.owners[self.live_rows], counts[self.live_rows], self.subjects)

        return self.derived(("features", descriptor), count)

    def leaf_counts(self, descriptor: str) -> tuple[LeafCounts, LeafCounts]:
        """For the published scorings: by row, and by subject."""
        # SciPy takes a while to import, and the default scoring does without it.
        from recognition.vision.retrieval.published import LeafCounts

        def count() -> tuple[LeafCounts, LeafCounts]:
            counts, rows = LeafCounts.of_images(self.indexes(descriptor)), len(self.owners)
            itself = np.where(self.owners == MASKED, MASKED, np.arange(rows))
            return counts.merged(itself, rows), counts.merged(self.owners, self.subjects)

        return self.derived(("leaves", descriptor), count)


def _remembered[T](memory: dict[Hashable, Any], key: Hashable, make: Callable[[], T]) -> T:
    if key not in memory:
        memory[key] = make()
    return cast(T, memory[key])
