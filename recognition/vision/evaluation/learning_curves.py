"""The paper's learning curves: accuracy and F-score of each classifier as the training set grows."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from recognition.vision.classify.published import PublishedLearner, folds_by_group
from recognition.vision.classify.ridge import Ridge
from recognition.vision.classify.sampling import even_sample
from recognition.vision.classify.settings import METHODS, ClassifierSettings, Method
from recognition.vision.classify.training import (
    labels_of,
    modelled_classes,
    train_encoder,
    views,
)
from recognition.vision.corpus import Corpus, Progress, part_of

MAX_CLASSES = 200
MAX_IMAGES = 1600
FOLDS = 3
STEPS = 6


class CurvePoint(NamedTuple):
    """`images` is the size of the training set. `f_score` is the mean over classes."""

    classifier: Method
    images: int
    accuracy: float
    f_score: float


def learning_curves(
    corpus: Corpus, settings: ClassifierSettings, progress: Progress, seed: int = 0, surf: bool = True
) -> list[CurvePoint]:
    """The published classifiers on the published counts, and ridge on Fisher vectors.

    All are tested on the same third of the groups. The list is empty with fewer than two usable classes.
    """
    rng = np.random.default_rng(seed)
    class_ids = np.sort(rng.permutation(modelled_classes(corpus))[:MAX_CLASSES])
    if len(class_ids) < 2:
        return []
    wanted = set(class_ids.tolist())
    examples = even_sample([e for e in corpus.examples if e.class_id in wanted], MAX_IMAGES, rng)
    labels = labels_of(examples, class_ids)
    held = folds_by_group(labels, np.array([example.group for example in examples]), FOLDS) == 0
    tested, pool = np.flatnonzero(held), _classes_in_turn(np.flatnonzero(~held), labels)
    seen = replace(corpus, examples=[examples[row] for row in pool])

    def encoded(choice: ClassifierSettings, progress: Progress) -> tuple[np.ndarray, np.ndarray]:
        encoder = train_encoder(seen, choice, part_of(progress, 0, 0.3), seed, surf)
        pictures = views(corpus, examples, part_of(progress, 0.3, 1))
        vectors = np.stack([encoder.encode(encoder.describe(view)) for view in pictures])
        return vectors, encoder.normalize(vectors)

    counts, histograms = encoded(
        ClassifierSettings(encoding="counts", words=settings.words), part_of(progress, 0, 0.4)
    )
    fishers, _ = encoded(ClassifierSettings(), part_of(progress, 0.4, 0.8))
    sizes = np.unique(np.geomspace(min(len(class_ids), len(pool)), len(pool), STEPS).round().astype(int))
    points = []
    for done, method in enumerate(METHODS):
        progress(0.8 + 0.2 * done / len(METHODS))
        if method == "ridge":
            rules = (Ridge(fishers[pool[:n]], labels[pool[:n]], len(class_ids)).model() for n in sizes)
            scores = [rule.scores(fishers[tested]) for rule in rules]
        else:
            learner = PublishedLearner(
                counts if method == "naive_bayes" else histograms, labels, method, settings.multiclass
            )
            scores = [learner.scores(pool[:n], tested) for n in sizes]
        points += [
            _point(method, n, each.argmax(axis=1), labels[tested])
            for n, each in zip(sizes, scores, strict=True)
        ]
    return points


def _classes_in_turn(rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
    turns = np.tril(labels[rows, None] == labels[rows]).sum(axis=1)
    return rows[np.argsort(turns, kind="stable")]


def _point(method: Method, images: int, predictions: np.ndarray, truths: np.ndarray) -> CurvePoint:
    from sklearn.metrics import f1_score

    f_score = f1_score(truths, predictions, average="macro")
    return CurvePoint(method, int(images), float(np.mean(predictions == truths)), float(f_score))
