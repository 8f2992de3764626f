"""Chooses the classes and the pictures that the detector learns from."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

import numpy as np

from recognition.vision.classify.classifier import Classifier, HeldOut
from recognition.vision.classify.sampling import even_sample, group_counts
from recognition.vision.corpus import Corpus, Example
from recognition.vision.features.dense import with_area
from recognition.vision.localize.boxes import WHOLE, areas, crop, inside_border, relative_to
from recognition.vision.localize.templates.discovery import Instance
from recognition.vision.localize.templates.scanning import SCAN_AREA

MIN_GROUPS = 8
MIN_RECALL = 0.5
MAX_CLASSES = 200
MAX_PHOTOS = 2000
MAX_PER_CLASS = 100
MAX_EMPTY_PHOTOS = 200


@dataclass(eq=False)
class Photo:
    """A training picture without its plain border. `unboxed` labels a thing yet to be found in it."""

    grey: np.ndarray
    group: int
    unboxed: int | None = None
    objects: list[tuple[int, Instance]] = field(default_factory=list)

    @property
    def labels(self) -> np.ndarray:
        return np.array([label for label, _ in self.objects], np.int64)

    @property
    def boxes(self) -> np.ndarray:
        return np.array([instance.box for _, instance in self.objects]).reshape(-1, 4).clip(0, 1)


def detectable_classes(corpus: Corpus, classifier: Classifier, held_out: HeldOut) -> list[int]:
    """Classes with enough pictures that either have boxes, or that the classifier mostly gets right."""
    right = classifier.class_ids[held_out.scores.argmax(axis=1)] == held_out.class_ids
    verdicts = defaultdict(list)
    for class_id, verdict in zip(held_out.class_ids.tolist(), right, strict=True):
        verdicts[class_id].append(verdict)
    counts = group_counts(corpus.examples)
    for class_id in list(counts):
        if np.mean(verdicts.get(class_id, 0)) < MIN_RECALL:
            del counts[class_id]
    counts |= group_counts(replace(e, class_id=box.class_id) for e in corpus.examples for box in e.boxes)
    if corpus.background_class is not None:
        del counts[corpus.background_class]
    return sorted(class_id for class_id, count in counts.most_common(MAX_CLASSES) if count >= MIN_GROUPS)


def choose_examples(corpus: Corpus, class_ids: list[int], rng: np.random.Generator) -> list[Example]:
    """Pictures of the classes, those with boxes first, then some of the background and of other classes."""
    wanted = set(class_ids)
    boxed, labelled = [], []
    background: list[Example] = []
    others: list[Example] = []
    for example in corpus.examples:
        if shown := wanted & {box.class_id for box in example.boxes}:
            boxed += [replace(example, class_id=class_id) for class_id in sorted(shown)]
        elif example.class_id in wanted:
            labelled.append(example)
        elif example.class_id is not None:
            (background if example.class_id == corpus.background_class else others).append(example)
    by_class = defaultdict(list)
    for examples in (boxed, labelled):
        for example in even_sample(examples, len(examples), rng):
            by_class[example.class_id].append(example.image_id)
    limit = min(MAX_PER_CLASS, MAX_PHOTOS // len(class_ids))
    chosen = {image_id for image_ids in by_class.values() for image_id in image_ids[:limit]}
    empty = even_sample(background, MAX_EMPTY_PHOTOS, rng) + even_sample(others, MAX_EMPTY_PHOTOS // 2, rng)
    return [example for example in corpus.examples if example.image_id in chosen] + empty


def photo_of(grey: np.ndarray, example: Example, class_ids: list[int]) -> Photo:
    """Borders go because a template would learn a frame's straight edges, which things in the world lack."""
    given = [box for box in example.boxes if box.class_id in class_ids]
    boxes = np.array([(box.x1, box.y1, box.x2, box.y2) for box in given]).reshape(-1, 4)
    frame = inside_border(grey)
    if (areas(relative_to(boxes, frame).clip(0, 1)) < 0.7 * areas(relative_to(boxes, frame))).any():
        frame = WHOLE
    grey = crop(grey, frame)
    photo = Photo(with_area(grey, min(grey.size, SCAN_AREA)), example.group)
    for box, corners in zip(given, relative_to(boxes, frame), strict=True):
        if (corners[2:] > corners[:2]).all():
            photo.objects.append((class_ids.index(box.class_id), Instance(photo.grey, corners)))
    if example.class_id in class_ids and class_ids.index(example.class_id) not in photo.labels:
        photo.unboxed = class_ids.index(example.class_id)
    return photo
