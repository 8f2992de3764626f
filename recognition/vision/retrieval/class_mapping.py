"""Which of today's classes have taken over from those that a classifier learned."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from recognition.vision.retrieval.index_view import NO_CLASS, IndexView

MIN_SHARE = 0.25


@dataclass(frozen=True, eq=False)
class ClassMapping:
    """`of_class` has, for each learned class, the classes that now hold a good share of its images.

    The one with most comes first. `class_ids` is the index view's.
    """

    of_class: dict[int, list[int]]
    class_ids: np.ndarray

    @classmethod
    def of(cls, image_ids: np.ndarray, learned: np.ndarray, index_view: IndexView) -> ClassMapping:
        """`learned` is the class that each of `image_ids` had in training."""
        rows = np.flatnonzero(np.isin(index_view.image_ids, image_ids) & (index_view.labels >= 0))
        then = dict(zip(image_ids.tolist(), learned.tolist(), strict=True))
        before = [then[image_id] for image_id in index_view.image_ids[rows].tolist()]
        moves = Counter(zip(before, index_view.class_ids[index_view.labels[rows]].tolist(), strict=True))
        sizes = Counter(before)
        of_class: dict[int, list[int]] = {class_id: [] for class_id in sizes}
        for (old, new), count in moves.most_common():
            if new != NO_CLASS and count >= MIN_SHARE * sizes[old]:
                of_class[old].append(new)
        return cls(of_class, index_view.class_ids)

    def first(self, class_id: int) -> int:
        """`NO_CLASS` if its images are now unlabelled or scattered. With none left to tell, it is itself."""
        return next(iter(self.of_class.get(class_id, [class_id])), NO_CLASS)

    def scores(self, learned: np.ndarray, scores: np.ndarray, missing: float) -> np.ndarray:
        """For each subject, the best score among the `learned` classes that map to it."""
        best: dict[int, float] = {}
        for class_id, score in zip(learned.tolist(), scores.tolist(), strict=True):
            for target in self.of_class.get(class_id, [class_id]):
                best[target] = max(score, best.get(target, score))
        mapped = np.flatnonzero(np.isin(self.class_ids, list(best)))
        inherited = np.full(len(self.class_ids), missing, float)
        inherited[mapped] = [best[class_id] for class_id in self.class_ids[mapped].tolist()]
        return inherited
