"""A vocabulary tree turns descriptors into words: a leaf, and a 64-bit signature of the place within it.

The tree is hierarchical k-means. The signatures are the Hamming embedding of Jégou, Douze and Schmid (2008).
"""

from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from recognition.vision.kernel import kernel
from recognition.vision.kmeans import kmeans, nearest_centre

BITS = 64


@dataclass(frozen=True, eq=False)
class Tree:
    """Nodes are in breadth-first order: node n's children are `first_child[n]` up to `first_child[n + 1]`."""

    centres: np.ndarray
    first_child: np.ndarray
    leaf_of_node: np.ndarray

    @classmethod
    def grow(cls, points: np.ndarray, branching: int, depth: int, min_members: int, seed: int) -> Tree:
        """A node of `points` (n, d) splits unless it is at `depth` or has fewer than `min_members`."""
        centres = [np.zeros(points.shape[1], np.float32)]
        first_child = [1]
        waiting = deque([(np.arange(len(points)), 0)])
        while waiting:
            members, level = waiting.popleft()
            if level < depth and len(members) >= min_members:
                children = kmeans(points[members], branching, seed + len(centres))
                if len(children) > 1:
                    nearest = nearest_centre(points[members], children)
                    for child in np.unique(nearest):
                        centres.append(children[child])
                        waiting.append((members[nearest == child], level + 1))
            first_child.append(len(centres))
        is_leaf = np.diff(first_child) == 0
        leaf_of_node = np.where(is_leaf, np.cumsum(is_leaf) - 1, -1)
        return cls(np.array(centres), np.array(first_child, np.int32), leaf_of_node.astype(np.int32))

    @property
    def leaves(self) -> int:
        return int(self.leaf_of_node[-1]) + 1

    def descend(self, points: np.ndarray, probes: int = 1) -> np.ndarray:
        """(n, probes) leaves, nearest first, keeping the `probes` best nodes at each level; -1 pads."""
        points = np.ascontiguousarray(points, np.float32)
        return _descend(points, self.centres, self.first_child, self.leaf_of_node, probes)


@kernel
def _descend(
    points: np.ndarray, centres: np.ndarray, first_child: np.ndarray, leaf_of_node: np.ndarray, probes: int
) -> np.ndarray:
    leaves = np.full((len(points), probes), -1, np.int32)
    beam, best = np.empty(probes, np.int32), np.empty(probes, np.int32)
    distances = np.empty(probes, np.float32)
    for n in range(len(points)):
        beam[0], width, moved = 0, 1, True
        while moved:
            kept, moved = 0, False
            for node in beam[:width]:
                start, stop = first_child[node], first_child[node + 1]
                if start == stop:
                    start, stop = node, node + 1
                else:
                    moved = True
                for child in range(start, stop):
                    distance = np.float32(0)
                    for d in range(points.shape[1]):
                        distance += (points[n, d] - centres[child, d]) ** 2
                    if kept < probes or distance < distances[probes - 1]:
                        kept = min(kept + 1, probes)
                        place = kept - 1
                        while place > 0 and distances[place - 1] > distance:
                            best[place], distances[place] = best[place - 1], distances[place - 1]
                            place -= 1
                        best[place], distances[place] = child, distance
            beam, best, width = best, beam, kept
            moved = moved and leaf_of_node[beam[:width]].min() < 0
        for place in range(width):
            leaves[n, place] = leaf_of_node[beam[place]]
    return leaves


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
