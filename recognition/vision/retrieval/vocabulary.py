"""Turns descriptors into words: a leaf of the tree, and a 64-bit signature of the place within that leaf.

The signatures are the Hamming embedding of Jégou, Douze and Schmid (2008).
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from recognition.vision.kernel import kernel
from recognition.vision.retrieval.tree import Tree

BITS = 64


class Words(NamedTuple):
    """Both are (features, probes). A leaf of -1 is no word."""

    leaves: np.ndarray
    signatures: np.ndarray


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """`projection` is (d, 64); `medians` is (leaves, 64), where each leaf's projected members are cut."""

    tree: Tree
    projection: np.ndarray
    medians: np.ndarray

    @classmethod
    def learn(cls, points: np.ndarray, branching: int, depth: int, min_members: int, seed: int) -> Vocabulary:
        tree = Tree.grow(points, branching, depth, min_members, seed)
        size = max(BITS, points.shape[1])
        rotation = np.linalg.qr(np.random.default_rng(seed).normal(size=(size, size))).Q
        projection = np.ascontiguousarray(rotation[: points.shape[1], :BITS], np.float32)
        medians = tree.centres[tree.leaf_of_node >= 0] @ projection
        if len(points):
            leaves = np.concatenate([tree.descend(part)[:, 0] for part in np.array_split(points, 64)])
            order = np.argsort(leaves, kind="stable")
            found, starts = np.unique(leaves[order], return_index=True)
            for leaf, members in zip(found, np.split(order, starts[1:]), strict=True):
                ordered = np.sort(points[members].astype(np.float32) @ projection, axis=0)
                medians[leaf] = (ordered[len(members) // 2] + ordered[(len(members) - 1) // 2]) / 2
        return cls(tree, projection, medians)

    def words(self, descriptors: np.ndarray, probes: int = 1) -> Words:
        points = descriptors.astype(np.float32)
        leaves = self.tree.descend(points, probes)
        return Words(leaves, sign(points @ self.projection, leaves, self.medians))


@kernel
def sign(projected: np.ndarray, leaves: np.ndarray, medians: np.ndarray) -> np.ndarray:
    signatures = np.zeros(leaves.shape, np.uint64)
    for n in range(leaves.shape[0]):
        for probe in range(leaves.shape[1]):
            if leaves[n, probe] >= 0:
                cuts, bits = medians[leaves[n, probe]], np.uint64(0)
                for bit in range(BITS):
                    bits |= np.uint64(projected[n, bit] > cuts[bit]) << np.uint64(bit)
                signatures[n, probe] = bits
    return signatures
