"""Trains the classifier of a collection, and cross-validates it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from recognition.pictures.picture import Picture
from recognition.vision.classify.classifier import Classifier, Encoder, HeldOut, Rule
from recognition.vision.classify.fisher import FisherEncoder
from recognition.vision.classify.pretrained import LearnedEncoder
from recognition.vision.classify.published import PublishedLearner
from recognition.vision.classify.ridge import LANDMARKS, Ridge
from recognition.vision.classify.sampling import even_sample, group_counts
from recognition.vision.classify.settings import ClassifierSettings
from recognition.vision.classify.view import View
from recognition.vision.classify.words import WordEncoder
from recognition.vision.corpus import Corpus, Example, Progress, part_of
from recognition.vision.features.dense import resize

MIN_GROUPS = 3
MAX_CLASSES = 1500
MAX_IMAGES = 24_000
MAX_PER_CLASS = 1000
MAX_PUBLISHED_IMAGES = 3000
MAX_HELD_OUT = 3000
VOCABULARY_IMAGES = 200
SHUFFLED_IMAGES = 200


class FittedRule(NamedTuple):
    """`rows` are the examples that the two kinds of held-out scores are for."""

    rule: Rule
    refusal: float | None
    rows: np.ndarray
    scores: np.ndarray
    unknown_scores: np.ndarray


def views(
    corpus: Corpus, examples: Sequence[Example], progress: Progress, objects_only: bool = False
) -> Iterator[View]:
    for done, example in enumerate(examples):
        progress(done / len(examples))
        yield View.of_object(corpus, example) if objects_only else View.stored(corpus.store, example.image_id)


def train_encoder(
    corpus: Corpus, settings: ClassifierSettings, progress: Progress, seed: int = 0, surf: bool = True
) -> Encoder:
    rng = np.random.default_rng(seed)
    sample = even_sample(corpus.examples, VOCABULARY_IMAGES, rng)
    pictures, encoding = views(corpus, sample, progress), settings.encoding
    if encoding == "fisher" and settings.classifier in ("naive_bayes", "chi2_svm"):
        encoding = "counts"  # Neither is defined for negative values.
    if encoding == "fisher":
        return FisherEncoder.fit(pictures, len(sample), rng)
    return WordEncoder.fit(pictures, len(sample), rng, settings.words, encoding, surf)


def modelled_classes(corpus: Corpus) -> np.ndarray:
    """The classes with enough independent pictures to learn from; none if only the background has."""
    counts = group_counts(corpus.examples).most_common(MAX_CLASSES)
    class_ids = sorted(class_id for class_id, count in counts if count >= MIN_GROUPS)
    return np.array([] if class_ids == [corpus.background_class] else class_ids, np.int64)


def labels_of(examples: Sequence[Example], class_ids: np.ndarray) -> np.ndarray:
    """Each example's place in `class_ids`, or -1."""
    places = {class_id: place for place, class_id in enumerate(class_ids.tolist())}
    return np.array([places.get(example.class_id, -1) for example in examples], np.int64)


def train_classifier(
    corpus: Corpus,
    settings: ClassifierSettings,
    progress: Progress,
    seed: int = 0,
    surf: bool = True,
    encoder: Encoder | None = None,
) -> tuple[Classifier, HeldOut] | None:
    """None if no class has enough images. Without `surf`, SIFT stands in for it."""
    class_ids = modelled_classes(corpus)
    if not len(class_ids):
        return None
    encoder = encoder or train_encoder(corpus, settings, part_of(progress, 0, 0.15), seed, surf)
    # The published classifiers tell classes apart, which means nothing with only one.
    ridge = settings.classifier == "ridge" or len(class_ids) == 1
    rng = np.random.default_rng(seed)
    examples = _choose_examples(corpus, class_ids, ridge, rng)
    labels = labels_of(examples, class_ids)
    groups = np.array([example.group for example in examples])

    def vector(view: View) -> np.ndarray:
        encoding = encoder.encode(encoder.describe(view))
        return encoder.normalize(encoding) if ridge or settings.classifier != "naive_bayes" else encoding

    def validate_on_whole_pictures(learner: Ridge, rows: np.ndarray) -> None:
        """Queries come without boxes, and are harder than the parts that were learned."""
        boxed = rows[[bool(examples[row].own_boxes) for row in rows]]
        wholes = views(corpus, [examples[row] for row in boxed], part_of(progress, 0.9, 1))
        learner.validate_on(boxed, map(vector, wholes))

    vectors = map(vector, views(corpus, examples, part_of(progress, 0.15, 0.9), objects_only=True))
    if ridge:
        fitted = _fit_ridge(vectors, labels, groups, validate_on_whole_pictures)
    else:
        fitted = _fit_published(np.stack(list(vectors)), labels, groups, settings, part_of(progress, 0.9, 1))
    progress(1)
    image_ids = np.array([examples[row].image_id for row in fitted.rows], np.int64)
    scores = (part.astype(np.float32) for part in (fitted.scores, fitted.unknown_scores))
    classifier = Classifier(class_ids, encoder, fitted.rule, fitted.refusal)
    held_out = HeldOut(image_ids, class_ids[labels[fitted.rows]], *scores)
    if ridge and len(class_ids) <= 2 and not isinstance(encoder, LearnedEncoder):
        held_out = _with_shuffled_unknowns(classifier, held_out, corpus, rng)
        # The pyramid's cells are as partial as shuffled quarters, so a second class sets a fairer threshold.
        if len(class_ids) == 1:
            classifier = replace(classifier, refusal=_refusal(held_out.unknown_scores))
    return classifier, held_out


def _with_shuffled_unknowns(
    classifier: Classifier, held_out: HeldOut, corpus: Corpus, rng: np.random.Generator
) -> HeldOut:
    """With one or two classes, leaving one out leaves too little to mistake it for, so this adds more."""
    pictures = (corpus.store.picture(image_id) for image_id in held_out.image_ids[:SHUFFLED_IMAGES].tolist())
    scores = np.stack([classifier.scores(View.of(_shuffled_quarters(picture, rng))) for picture in pictures])
    scores = np.resize(scores, held_out.scores.shape)
    higher = scores.max(axis=1, keepdims=True) > held_out.unknown_scores.max(axis=1, keepdims=True)
    return replace(held_out, unknown_scores=np.where(higher, scores, held_out.unknown_scores))


def _shuffled_quarters(picture: Picture, rng: np.random.Generator) -> Picture:
    """The picture's quarters, shuffled and turned."""
    square = resize(picture.rgb, 240, 240)
    quarters = [quarter for half in np.vsplit(square, 2) for quarter in np.hsplit(half, 2)]
    turned = [np.rot90(quarters[at], int(rng.integers(4))) for at in rng.permutation(4)]
    return Picture.of(resize(np.vstack([np.hstack(turned[:2]), np.hstack(turned[2:])]), *picture.size))


def _refusal(unknown_scores: np.ndarray) -> float:
    return float(np.quantile(unknown_scores.max(axis=1), 0.9))


def _choose_examples(
    corpus: Corpus, class_ids: np.ndarray, ridge: bool, rng: np.random.Generator
) -> list[Example]:
    """Classes too small to model are negatives for ridge. Unlabelled images could show anything."""
    if not ridge:
        return _members(corpus, class_ids, max(MAX_PUBLISHED_IMAGES, MIN_GROUPS * len(class_ids)), rng)
    members, modelled = _members(corpus, class_ids, MAX_IMAGES, rng), set(class_ids.tolist())
    others = [e for e in corpus.examples if e.class_id is not None and e.class_id not in modelled]
    return members + even_sample(others, min(len(members), LANDMARKS), rng)


def _members(corpus: Corpus, class_ids: np.ndarray, limit: int, rng: np.random.Generator) -> list[Example]:
    modelled = set(class_ids.tolist())
    members = [example for example in corpus.examples if example.class_id in modelled]
    return even_sample(members, min(limit, MAX_PER_CLASS * len(modelled)), rng)


def _fit_ridge(
    vectors: Iterator[np.ndarray],
    labels: np.ndarray,
    groups: np.ndarray,
    validate_on_whole_pictures: Callable[[Ridge, np.ndarray], None],
) -> FittedRule:
    classes = labels.max() + 1
    ridge = Ridge(vectors, labels, classes)
    rows = np.flatnonzero(labels >= 0)
    if len(rows) > 2 * LANDMARKS:
        rows = rows[LANDMARKS:]  # A landmark lies in the span of the weights, as a new picture does not.
    rows = rows[:MAX_HELD_OUT]
    validate_on_whole_pictures(ridge, rows)
    scores = ridge.held_out(groups)
    unknown_scores = np.zeros_like(scores)
    for label in np.unique(labels[rows]):
        members = np.flatnonzero(np.isin(groups, groups[labels == label]))
        unknown_scores[labels == label] = ridge.scores_without(members)[labels[members] == label]
    scores, unknown_scores = scores[rows], unknown_scores[rows]
    if classes > 1:
        unknown_scores[np.arange(len(rows)), labels[rows]] = unknown_scores.min(axis=1) - 1e-3
    return FittedRule(ridge.model(), _refusal(unknown_scores), rows, scores, unknown_scores)


def _fit_published(
    vectors: np.ndarray,
    labels: np.ndarray,
    groups: np.ndarray,
    settings: ClassifierSettings,
    progress: Progress,
) -> FittedRule:
    learner = PublishedLearner(vectors, labels, settings.classifier, settings.multiclass)
    refuses = settings.classifier != "naive_bayes" and settings.multiclass == "one_vs_all"
    held_out = learner.held_out(groups, progress)
    return FittedRule(learner.model(), 0.0 if refuses else None, np.arange(len(labels)), *held_out)
