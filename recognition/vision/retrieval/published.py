"""The three scorings of the multiple-tree paper, exactly as it writes them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from recognition.vision.retrieval.postings import Postings


@dataclass(frozen=True, eq=False)
class LeafCounts:
    """`d[i, j]` is the number of class j's stored features in leaf i."""

    d: sparse.csr_array

    @classmethod
    def of_images(cls, parts: Sequence[Postings]) -> LeafCounts:
        """With each image as a class of its own."""
        blocks = [
            sparse.csr_array(
                (np.ones(len(part.rows), np.float32), part.rows, part.starts),
                shape=(len(part.starts) - 1, len(part.counts)),
            )
            for part in parts
        ]
        return cls(sparse.hstack(blocks, format="csr"))

    def merged(self, owners: np.ndarray, classes: int) -> LeafCounts:
        """Column r is added to class `owners[r]`, or left out if that is -1."""
        kept = np.flatnonzero(owners >= 0)
        ones = np.ones(len(kept), np.float32)
        return LeafCounts(
            self.d @ sparse.csr_array((ones, (kept, owners[kept])), shape=(len(owners), classes))
        )

    def scores(self, leaves: np.ndarray, scoring: str) -> np.ndarray:
        """`leaves` has the leaf that each query feature reached."""
        total_leaves, classes = self.d.shape
        f = np.bincount(leaves, minlength=total_leaves)
        m = self.d.sum(axis=1, dtype=np.float64)
        total, m = max(m.sum(), 1), np.maximum(m, 1)
        if scoring == "vocabulary_tree":
            return (f * np.log(total / m)) @ self.d
        if scoring == "weighted_tfidf":
            rarity = total_leaves / np.maximum(np.bincount(self.d.indices, minlength=classes), 1)
        else:
            rarity = total / np.maximum(self.d.sum(axis=0, dtype=np.float64), 1)
        return (f / m) @ self.d * np.log(rarity)
