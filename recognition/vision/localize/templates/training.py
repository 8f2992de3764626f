"""Trains the detector of a collection, from labels alone or with boxes."""

from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from recognition.vision.classify.classifier import Classifier, HeldOut
from recognition.vision.classify.ridge import Ridge
from recognition.vision.classify.training import views
from recognition.vision.corpus import Corpus, Progress, part_of
from recognition.vision.localize.boxes import overlaps
from recognition.vision.localize.templates.calibration import DetectionTrial, calibrate
from recognition.vision.localize.templates.detector import Detector, evidence
from recognition.vision.localize.templates.discovery import discover
from recognition.vision.localize.templates.photos import Photo, choose_examples, detectable_classes, photo_of
from recognition.vision.localize.templates.scanning import Pyramid, TemplateBank, Windows
from recognition.vision.localize.templates.shapes import TemplateSamples, face_one_way, learn
from recognition.vision.localize.templates.verifier import WindowEncoder, window_pixels
from recognition.vision.localize.templates.whitening import Whitener

WHITENING_PHOTOS = 80
ENCODER_WINDOWS = 100
ENOUGH_BOXES = 3
RIVALS = 3
PROPOSALS = 16
MAX_WINDOWS = 14_000
HIT, MISS = 0.6, 0.4
"""A window teaches its class from this overlap with an object, and teaches "nothing" below that."""


def train_detector(
    corpus: Corpus,
    classifier: Classifier,
    held_out: HeldOut,
    progress: Progress,
    seed: int = 0,
    wanted: Container[int | None] | None = None,
) -> Detector | None:
    """None if no class behaves like a category, or if held-out pictures show that it finds too little."""
    class_ids = [c for c in detectable_classes(corpus, classifier, held_out) if wanted is None or c in wanted]
    if not class_ids:
        return None
    rng = np.random.default_rng(seed)
    examples = choose_examples(corpus, class_ids, rng)
    pictures = views(corpus, examples, part_of(progress, 0, 0.05))
    photos = [photo_of(v.picture.grey, e, class_ids) for v, e in zip(pictures, examples, strict=True)]
    whitener = Whitener([photos[row].grey for row in rng.permutation(len(photos))[:WHITENING_PHOTOS]])
    learned = []
    for label in range(len(class_ids)):
        progress(0.05 + 0.3 * label / len(class_ids))
        learned.append(_learn_class(label, photos, whitener))
    proposed = _propose(photos, learned, whitener, rng, part_of(progress, 0.35, 0.6))
    samples = _training_windows(photos, proposed, rng)
    encoder = WindowEncoder.fit([sample.pixels() for sample in samples[:ENCODER_WINDOWS]], rng)
    labels = np.array([sample.label for sample in samples])
    ridge = Ridge(_encoded(samples, encoder, part_of(progress, 0.6, 0.95)), labels, len(class_ids))
    calibration = calibrate(_trials(photos, proposed, samples, ridge))
    progress(1)
    if calibration is None:
        return None
    templates = TemplateBank.of([shape.template() for shapes in learned for shape in shapes])
    return Detector(np.array(class_ids), whitener.mean_cell, templates, encoder, ridge.model(), *calibration)


def _learn_class(label: int, photos: Sequence[Photo], whitener: Whitener) -> list[TemplateSamples]:
    """Also completes the photos' objects of this class: where they are, and which way they face."""
    places = [
        (photo, at) for photo in photos for at, (owner, _) in enumerate(photo.objects) if owner == label
    ]
    known = face_one_way([photo.objects[at][1] for photo, at in places], whitener) if places else []
    for (photo, at), instance in zip(places, known, strict=True):
        photo.objects[at] = label, instance
    unboxed = [photo for photo in photos if photo.unboxed == label]
    guides = known if len(known) >= ENOUGH_BOXES else []
    found = discover([photo.grey for photo in unboxed], guides, whitener) if unboxed else []
    for photo, instance in zip(unboxed, found, strict=True):
        photo.objects.append((label, instance))
    groups = np.array([photo.group for photo, _ in places] + [photo.group for photo in unboxed])
    return learn(label, known + found, groups, whitener)


def _propose(
    photos: Sequence[Photo],
    learned: list[list[TemplateSamples]],
    whitener: Whitener,
    rng: np.random.Generator,
    progress: Progress,
) -> list[Windows]:
    """Scans each photo for its own classes, by templates that have not seen it, and for a few others."""
    whole = [[shape.template() for shape in shapes] for shapes in learned]
    limit = min(PROPOSALS, MAX_WINDOWS // len(photos))
    proposed = []
    for done, photo in enumerate(photos):
        progress(done / len(photos))
        own = np.unique(photo.labels)
        rivals = rng.permutation(np.setdiff1d(np.arange(len(learned)), own))[:RIVALS]
        templates = [shape.template(photo.group) for label in own for shape in learned[label]]
        templates += [template for label in rivals for template in whole[label]]
        proposed.append(Pyramid.of(photo.grey, whitener.mean_cell).propose(templates, limit))
    return proposed


class TrainingWindow(NamedTuple):
    """A window for the verifier to learn. `proposal` is its row among the photo's, or -1 for a true box."""

    photo: Photo
    box: np.ndarray
    mirrored: bool
    label: int
    proposal: int = -1

    def pixels(self) -> np.ndarray:
        return window_pixels(self.photo.grey, self.box, self.mirrored)


def _training_windows(
    photos: Sequence[Photo], proposed: Sequence[Windows], rng: np.random.Generator
) -> list[TrainingWindow]:
    """Every object, and every proposal that is clearly right or clearly wrong, in random order."""
    samples = []
    for photo, windows in zip(photos, proposed, strict=True):
        samples += [TrainingWindow(photo, each.box, each.mirrored, label) for label, each in photo.objects]
        overlap = overlaps(windows.boxes.clip(0, 1), photo.boxes)
        own = (overlap * (windows.labels[:, None] == photo.labels)).max(axis=1, initial=0)
        for row, (box, _, label, mirrored) in enumerate(zip(*windows, strict=True)):
            if own[row] >= HIT:
                samples.append(TrainingWindow(photo, box, mirrored, label, row))
            elif own[row] < MISS:
                hit = overlap[row] >= 0.5
                samples.append(
                    TrainingWindow(photo, box, mirrored, photo.labels[hit][0] if hit.any() else -1, row)
                )
    return [samples[row] for row in rng.permutation(len(samples))]


def _encoded(
    samples: Sequence[TrainingWindow], encoder: WindowEncoder, progress: Progress
) -> Iterator[np.ndarray]:
    for done, sample in enumerate(samples):
        progress(done / len(samples))
        yield encoder.encode(sample.pixels())


def _trials(
    photos: Sequence[Photo], proposed: Sequence[Windows], samples: Sequence[TrainingWindow], ridge: Ridge
) -> Iterator[DetectionTrial]:
    """Each photo's proposals as rescored without its group, then without any photo of its classes.

    In the second trial the photo stands for things that the collection lacks, where every box is wrong.
    """
    rows: dict[Photo, list[int]] = {photo: [] for photo in photos}
    for row, sample in enumerate(samples):
        if sample.proposal >= 0:
            rows[sample.photo].append(row)
    verdicts = ridge.held_out(np.array([sample.photo.group for sample in samples]))
    as_unknown = ridge.held_out(
        np.array([sample.photo.labels.min(initial=len(photos)) for sample in samples])
    )
    for photo, windows in zip(photos, proposed, strict=True):
        rescored = windows.take(np.array([samples[row].proposal for row in rows[photo]], np.int64))
        yield DetectionTrial(rescored, evidence(rescored, verdicts[rows[photo]]), photo.boxes, photo.labels)
        if len(photo.labels):
            others = np.flatnonzero(~np.isin(rescored.labels, photo.labels))
            found = evidence(rescored, as_unknown[rows[photo]])[others]
            yield DetectionTrial(rescored.take(others), found, photo.boxes[:0], photo.labels[:0])
