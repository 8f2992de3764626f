"""Suggests classes for unlabelled images from the few that have one, with no training.

The stored embeddings are whitened by what varies within a class, and between an image and its nearest
neighbour. Labels then spread over a neighbour graph (Zhou et al., 2004), and class means are refined with
the result. Classes are not assumed to be of one size, nor all to have been named.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.cluster import hierarchy
from scipy.special import expit, logit, softmax

from recognition.pictures.picture import Picture
from recognition.vision.classify.vectors import unit
from recognition.vision.features.base import ZERO
from recognition.vision.features.palette import PALETTE
from recognition.vision.features.swatches import SWATCHES
from recognition.vision.retrieval.index_view import NO_CLASS, IndexView
from recognition.vision.retrieval.postings import Postings

NETWORK_WEIGHTS = {"siglip": 1.0, "learned": 0.8}
PALETTE_WEIGHT = 0.4
WORD_BINS = 2048
DIMENSIONS = 128

SHRINKAGE = 1.5
NEIGHBOUR_SCATTER = 0.2
NEIGHBOURS, EDGE_TEMPERATURE = 8, 0.2
SPREAD, SPREAD_STEPS, UNREACHED = 0.85, 15, 0.01
GRAPH_WEIGHT, TEMPERATURE = 1.2, 0.08
REFINEMENTS, GUESS_WEIGHT = 2, 0.5

# SigLIP 2's own scale for the cosine of a picture and a text is about 110.
NAME_SCALE, NAME_SEEDS, NAME_WEIGHT = 100, 4, 0.5

# A logistic regression of being right on the log odds and the gap, with and without unnamed classes.
ODDS_WEIGHT, GAP_WEIGHT, BIAS = 0.37, 8.4, 1.0
MAX_PROBABILITY = 0.9999
# For a class with no labelled image.
GAP_OF_A_NAME = -0.25
SURE = 0.95
# One or two examples may be untypical of their class, so its confidence stays below `SURE`.
ENOUGH_EXAMPLES, FEW_EXAMPLES_FACTOR = 3, 0.9
LABEL_CHOICES = 5
# As a share of the best cut's.
GOOD_SILHOUETTE = 0.9


@dataclass(frozen=True, eq=False)
class LabellingSpace:
    """A row an image. `worded` has the embeddings that can be compared with a text's, if there are any."""

    points: np.ndarray
    worded: np.ndarray | None = None

    @classmethod
    def of(cls, index_view: IndexView, image_ids: Sequence[int]) -> LabellingSpace:
        """Of images that the view has. Without a network, visual words stand in."""
        live = index_view.live_rows
        row_of = dict(zip(index_view.image_ids[live].tolist(), live.tolist(), strict=True))
        rows = np.array([row_of[image_id] for image_id in image_ids])
        names = set.intersection(*(set(segment.indexes) for segment in index_view.segments))
        networks = {name: _embeddings(index_view, name, rows) for name in NETWORK_WEIGHTS if name in names}
        parts = [(vectors, NETWORK_WEIGHTS[name]) for name, vectors in networks.items()]
        if not parts:
            trees = [name for name in sorted(names) if isinstance(index_view.indexes(name)[0], Postings)]
            parts = [(_word_histograms(index_view, name, rows), len(trees) ** -0.5) for name in trees]
        colours = _embeddings(index_view, PALETTE.name, rows) if PALETTE.name in names else None
        parts.append((_palettes(index_view, rows) if colours is None else colours, PALETTE_WEIGHT))
        return cls(_joined(parts), networks.get("siglip"))


@dataclass(frozen=True, eq=False)
class LabelSuggestions:
    """A row an image. `choices` has its likeliest class ids, best first, and `NO_CLASS` past the last.

    `confidence` estimates how often the first is right. It is 1 for a labelled image.
    """

    choices: np.ndarray
    confidence: np.ndarray
    whitened: np.ndarray

    def most_useful(self, candidates: np.ndarray, count: int) -> list[int]:
        """The rows among `candidates` whose labels would settle the most doubt, each given those before."""
        doubt, points = 1 - self.confidence[candidates], self.whitened[candidates]
        settles = (points @ points.T).clip(0, 1) ** 2
        np.fill_diagonal(settles, 1)
        chosen: list[int] = []
        for _ in range(min(count, len(candidates))):
            gain = doubt * (settles @ doubt)
            gain[chosen] = -1
            chosen.append(int(gain.argmax()))
            doubt = doubt * (1 - settles[chosen[-1]])
        return candidates[chosen].tolist()

    def clusters(self, rows: np.ndarray) -> list[list[int]]:
        """Sets of like images among `rows`: large, close ones first, and in each the most typical first."""
        points = self.whitened[rows]
        owners = _cluster_numbers(points)
        members = [np.flatnonzero(owners == each) for each in np.unique(owners)]
        ordered = [each[np.argsort(-points[each] @ points[each].sum(axis=0))] for each in members]
        # A loose cluster is often several look-alike classes, however large it is.
        ordered.sort(key=lambda each: -np.log(len(each)) * np.square(points[each].mean(axis=0)).sum() ** 2)
        return [rows[each].tolist() for each in ordered]


def suggest_labels(
    space: LabellingSpace,
    labels: np.ndarray,
    rejected: Sequence[tuple[int, int]] = (),
    names: Mapping[int, np.ndarray] | None = None,
) -> LabelSuggestions:
    """`labels` has each row's class id or `NO_CLASS`, and `rejected` pairs of a row and a class it is not.

    `names` has text embeddings by class id. With one, a class needs no labelled image.
    """
    names = names if names and space.worded is not None else {}
    labelled = labels != NO_CLASS
    class_ids = np.union1d(labels[labelled], np.array(list(names), np.int64))
    known = (labels[:, None] == class_ids).astype(np.float32)
    points = _whitened(space.points, known)
    choices = np.full((len(labels), LABEL_CHOICES), NO_CLASS)
    if not len(class_ids):
        return LabelSuggestions(choices, np.zeros(len(labels)), points)

    allowed = np.ones(known.shape, bool)
    for row, class_id in rejected:
        allowed[row] &= class_ids != class_id
    prior = np.zeros_like(known)
    seeds = known.copy()
    if names and space.worded is not None:
        columns = np.searchsorted(class_ids, list(names))
        fit = _fit_of_names(space.worded, np.stack(list(names.values())), allowed[:, columns])
        prior[:, columns] = NAME_WEIGHT * np.log(fit / fit.max(axis=1, keepdims=True) + UNREACHED)
        seeds[:, columns] += _seeds_of_names(fit * ~labelled[:, None]) * ~known[:, columns].any(axis=0)
    allowed &= seeds.any(axis=0)

    neighbours, cosines = _nearest(points, NEIGHBOURS)
    prior += GRAPH_WEIGHT * np.log(_propagated(neighbours, cosines, seeds) + UNREACHED)
    prior[~allowed] = -1e4
    members = seeds
    for _ in range(REFINEMENTS + 1):
        scores = prior + _cosines_with_means(points, members) / TEMPERATURE
        probabilities = softmax(scores, axis=1)
        members = np.where(labelled[:, None], known, GUESS_WEIGHT * probabilities * allowed)

    best = np.argsort(-scores, axis=1)[:, :LABEL_CHOICES]
    choices[:, : best.shape[1]] = np.where(np.take_along_axis(allowed, best, 1), class_ids[best], NO_CLASS)
    odds = logit(probabilities.max(axis=1).clip(max=MAX_PROBABILITY))
    confidence = expit(ODDS_WEIGHT * odds + GAP_WEIGHT * _gaps(points, cosines, labels, choices[:, 0]) + BIAS)
    confidence[known.sum(axis=0)[best[:, 0]] < ENOUGH_EXAMPLES] *= FEW_EXAMPLES_FACTOR
    return LabelSuggestions(choices, np.where(labelled, 1, confidence * (choices[:, 0] != NO_CLASS)), points)


def _embeddings(index_view: IndexView, name: str, rows: np.ndarray) -> np.ndarray:
    stored = np.concatenate([index.values for index in index_view.indexes(name)])
    return unit(stored[rows] - np.float32(ZERO))


def _palettes(index_view: IndexView, rows: np.ndarray) -> np.ndarray:
    shape = (SWATCHES.cells, SWATCHES.cells, 3)
    swatches = (images.swatches[place].reshape(shape) for images, place in map(index_view.locate, rows))
    return np.stack([PALETTE.vector(PALETTE.extract(Picture.of(each))) for each in swatches])


def _word_histograms(index_view: IndexView, name: str, rows: np.ndarray) -> np.ndarray:
    """Square roots of counts. Leaves with consecutive numbers are siblings, and share a bin."""
    places = np.full(len(index_view.image_ids), -1, np.int32)
    places[rows] = np.arange(len(rows))
    counts = np.zeros((len(rows), WORD_BINS), np.float32)
    for postings, first_row in zip(index_view.indexes(name), index_view.first_rows, strict=True):
        edges = postings.starts[np.linspace(0, len(postings.starts) - 1, WORD_BINS + 1).astype(int)]
        for column in range(WORD_BINS):
            found = places[first_row:][postings.rows[edges[column] : edges[column + 1]]]
            counts[:, column] += np.bincount(found[found >= 0], minlength=len(rows))
    return unit(np.sqrt(counts))


def _joined(parts: Sequence[tuple[np.ndarray, float]]) -> np.ndarray:
    """The principal components of the parts side by side, each centred and given its weight."""
    from sklearn.utils.extmath import randomized_svd

    joined = unit(np.hstack([np.float32(weight) * unit(each - each.mean(axis=0)) for each, weight in parts]))
    left, values, _ = randomized_svd(joined, min(DIMENSIONS, *joined.shape), n_iter=2, random_state=0)
    return left * values


def _nearest(points: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's neighbours, nearest first, and their cosines. A lone row is its own."""
    cosines = points @ points.T
    np.fill_diagonal(cosines, -1)
    count = max(1, min(count, len(points) - 1))
    found = np.argpartition(cosines, -count, axis=1)[:, -count:]
    found = np.take_along_axis(found, np.argsort(-np.take_along_axis(cosines, found, 1), axis=1), 1)
    return found, np.take_along_axis(cosines, found, 1)


def _whitened(points: np.ndarray, known: np.ndarray) -> np.ndarray:
    labelled = known.any(axis=1)
    means = known.T @ points / known.sum(axis=0).clip(1)[:, None]
    to_neighbour = points - points[_nearest(points, 1)[0][:, 0]]
    residuals = np.where(labelled[:, None], points - known @ means, NEIGHBOUR_SCATTER * to_neighbour)
    scatter = (residuals.T @ residuals).astype(np.float64)
    scatter += SHRINKAGE * (scatter.trace() + 1e-3) / len(scatter) * np.eye(len(scatter))
    return unit(points @ np.linalg.inv(np.linalg.cholesky(scatter)).T.astype(np.float32))


def _propagated(neighbours: np.ndarray, cosines: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    """Each class's share of what reaches a row. A class sends out the same, however many seeds it has."""
    count, width = neighbours.shape
    weights = np.exp((cosines - cosines[:, :1]) / EDGE_TEMPERATURE) * cosines.clip(1e-3) ** 2
    starts = np.arange(count + 1) * width
    graph = sparse.csr_array((weights.ravel(), neighbours.ravel(), starts), (count, count))
    graph += graph.T
    scale = sparse.diags_array(graph.sum(axis=1) ** -0.5)
    graph, reached = SPREAD * (scale @ graph @ scale), seeds
    for _ in range(SPREAD_STEPS):
        reached = graph @ reached + seeds
    reached /= reached.sum(axis=0) + 1e-12
    return reached / (reached.sum(axis=1, keepdims=True) + 1e-12)


def _cosines_with_means(points: np.ndarray, members: np.ndarray) -> np.ndarray:
    """(rows, classes), where `members` weighs the rows of each mean. A row is left out of its own."""
    sums = members.T @ points
    dots = points @ sums.T - members
    return dots / np.sqrt((np.vecdot(sums, sums) - members * (2 * dots + members)).clip(1e-4))


def _gaps(points: np.ndarray, cosines: np.ndarray, labels: np.ndarray, guesses: np.ndarray) -> np.ndarray:
    """A row's cosine with the nearest labelled image of its guess, less that with its three neighbours.

    It is far below 0 for an image of a class that has no name yet, whose neighbours are its own kind.
    """
    labelled = labels != NO_CLASS
    same = guesses[:, None] == labels[labelled]
    nearest = (points @ points[labelled].T).max(axis=1, where=same, initial=-1)
    return np.where(same.any(axis=1), nearest - cosines[:, :3].mean(axis=1).clip(0), GAP_OF_A_NAME)


def _fit_of_names(pictures: np.ndarray, texts: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    """Each name's share of a row. Some names suit every picture, so half of a name's mean is taken off."""
    cosines = pictures @ texts.T
    scores = np.where(allowed, NAME_SCALE * (cosines - cosines.mean(axis=0) / 2), -1e4)
    # Among pictures that one name has to itself, the better fit must still come first.
    return softmax(scores, axis=1) * expit(scores - np.median(scores, axis=0)) + 1e-12


def _seeds_of_names(fit: np.ndarray) -> np.ndarray:
    """For each name, the few rows that it fits best among those that no name fits better."""
    won = np.where(fit == fit.max(axis=1, keepdims=True), fit, 0)
    return np.where(won >= np.sort(won, axis=0)[-min(NAME_SEEDS, len(won))], won, 0) * (won > 1e-6)


def _cluster_numbers(points: np.ndarray) -> np.ndarray:
    """Average linkage. The finest good cut wins, since naming twice is less work than picking apart."""
    from sklearn.metrics import silhouette_score

    apart = np.arange(len(points))
    if len(points) < 3:
        return apart
    distances = (1 - points @ points.T).clip(0)
    np.fill_diagonal(distances, 0)
    tree = hierarchy.linkage(distances[np.triu_indices(len(points), 1)], "average")
    counts = np.unique(np.geomspace(2, max(2, len(points) // 2), 20).astype(int))
    cuts = [cut for count in counts if (cut := hierarchy.fcluster(tree, count, "maxclust")).max() > 1]
    scores = np.array([silhouette_score(distances, cut, metric="precomputed") for cut in cuts])
    good = np.flatnonzero(scores > GOOD_SILHOUETTE * scores.max(initial=0))
    return cuts[good[-1]] if len(good) else apart
