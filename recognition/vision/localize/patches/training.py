"""Trains the detector on a collection's boxes, and on those that it discovers for classes without any."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from recognition.pictures.picture import Corners, Picture
from recognition.system.cores import thread_pool
from recognition.vision.classify.sampling import even_sample, group_counts
from recognition.vision.corpus import Box, Corpus, Crop, Example, Progress, part_of
from recognition.vision.features.siglip import EXTRACTOR as EMBEDDER
from recognition.vision.localize.boxes import areas, covers, inside_border
from recognition.vision.localize.patches.detector import PatchDetector
from recognition.vision.localize.patches.discovery import discover
from recognition.vision.localize.patches.grids import COARSE, FINE, SEMANTIC, GridEncoder, grid_of
from recognition.vision.localize.patches.head import Head, Scene
from recognition.vision.localize.patches.mosaics import mosaic
from recognition.vision.localize.patches.naming import CropClassifier

# In groups: those with boxes in all, those of a class that is to be named, and those to discover it in.
MIN_BOXED, MIN_PER_CLASS, MIN_TO_DISCOVER = 8, 3, 8
MAX_BOXED_PHOTOS, MAX_DISCOVERED_PHOTOS, MAX_EMPTY_PHOTOS = 400, 120, 40
MAX_TO_DISCOVER_IN = 40
MAX_CROPS, MAX_WHOLES_A_CLASS, MAX_OTHERS, BACKGROUND_CROPS = 1000, 20, 200, 32
MOSAICS, MOSAIC_SHARE = 24, 0.25
BATCH, STEPS_A_PHOTO, STEPS = 3, 10, (700, 2000)


@dataclass(frozen=True)
class NumberedCrop:
    """One of several crops of an image, each cached under a name of its own."""

    corners: Corners
    number: int

    @property
    def name(self) -> str:
        return f"crop{self.number}"

    def render(self, picture: Picture) -> Picture:
        return picture.cropped(self.corners)


def train_patch_detector(
    corpus: Corpus, discovering: bool, progress: Progress, seed: int = 0
) -> PatchDetector | None:
    """None if there are too few boxes, and no class without any is found by `discovering`."""
    rng = np.random.default_rng(seed)
    boxed = _boxed_photos(corpus, rng)
    drawn = {box.class_id for example in boxed for box in example.boxes}
    unboxed = [e for e in corpus.examples if discovering and e.class_id not in (None, *drawn)]
    discovered = _discovered_photos(corpus, unboxed, rng, part_of(progress, 0, 0.1))
    if not (photos := boxed + discovered):
        return None
    empty = [e for e in corpus.examples if e.class_id is not None and e.class_id == corpus.background_class]
    photos += [replace(each, boxes=()) for each in even_sample(empty, MAX_EMPTY_PHOTOS, rng)]
    encoder, head = _fit_head(corpus, photos, len(boxed), rng, seed, part_of(progress, 0.1, 0.75))
    counts = group_counts(_one_a_box(boxed))
    class_ids = sorted(
        {class_id for class_id in drawn if counts[class_id] >= MIN_PER_CLASS}
        | {box.class_id for example in discovered for box in example.boxes}
    )
    labelled = np.array([(e.image_id, e.class_id) for e in corpus.examples if e.class_id in class_ids], int)
    classifier = _fit_classifier(corpus, photos, unboxed, class_ids, rng, part_of(progress, 0.75, 1))
    area = float(np.median(areas(np.concatenate([_corners(photo) for photo in photos]))))
    is_drawn, (image_ids, classes) = np.isin(class_ids, list(drawn)), labelled.reshape(-1, 2).T
    return PatchDetector(np.array(class_ids), is_drawn, image_ids, classes, encoder, head, classifier, area)


def _one_a_box(examples: Iterable[Example]) -> list[Example]:
    return [replace(each, class_id=box.class_id, boxes=(box,)) for each in examples for box in each.boxes]


def _corners(example: Example) -> np.ndarray:
    return np.array([(box.x1, box.y1, box.x2, box.y2) for box in example.boxes]).reshape(-1, 4)


def _each[T, R](work: Callable[[T], R], items: Sequence[T], progress: Progress) -> list[R]:
    """No other part of a training can run beside this one, so it takes more cores itself."""
    results: list[R] = []
    with thread_pool(4) as pool:
        for result in pool.map(work, items, buffersize=8):
            progress(len(results) / len(items))
            results.append(result)
    return results


def _boxed_photos(corpus: Corpus, rng: np.random.Generator) -> list[Example]:
    """Evenly by the classes of their boxes. Empty if they are too few to learn from."""
    boxed = {
        each.image_id: replace(each, boxes=boxes)
        for each in corpus.examples
        if (boxes := tuple(box for box in each.boxes if box.class_id != corpus.background_class))
    }
    things = _one_a_box(boxed.values())
    enough = {class_id for class_id, count in group_counts(things).items() if count >= MIN_PER_CLASS}
    if len({thing.group for thing in things if thing.class_id in enough}) < MIN_BOXED:
        return []
    in_turn = dict.fromkeys(thing.image_id for thing in even_sample(things, len(things), rng))
    return [boxed[image_id] for image_id in in_turn][:MAX_BOXED_PHOTOS]


def _discovered_photos(
    corpus: Corpus, unboxed: Sequence[Example], rng: np.random.Generator, progress: Progress
) -> list[Example]:
    counts = group_counts(unboxed)
    class_ids = [c for c in sorted(counts) if counts[c] >= MIN_TO_DISCOVER and c != corpus.background_class]
    tried = rng.permutation(class_ids)[: MAX_DISCOVERED_PHOTOS // MIN_TO_DISCOVER].tolist()
    limit = min(MAX_DISCOVERED_PHOTOS, MAX_TO_DISCOVER_IN * len(tried))
    sample = even_sample([each for each in unboxed if each.class_id in tried], limit, rng)

    def read(example: Example) -> tuple[np.ndarray, np.ndarray]:
        grid = grid_of(corpus.store.features(example.image_id, COARSE))
        return grid, inside_border(corpus.store.picture(example.image_id).grey)

    members = defaultdict(list)
    for example, (grid, frame) in zip(sample, _each(read, sample, progress), strict=True):
        members[example.class_id].append((example, grid, frame))
    photos, found = [], 0
    for class_id in tried:
        examples, grids, frames = zip(*members[class_id], strict=True)
        if boxes := discover(grids, frames):
            found += 1
            pairs = ((each, box) for each, box in zip(examples, boxes, strict=True) if box is not None)
            photos += [replace(each, boxes=(Box(class_id, *box.tolist()),)) for each, box in pairs]
    # Where few classes pass, those few have most likely passed by chance.
    return photos if 2 * found >= len(tried) else []


def _fit_head(
    corpus: Corpus,
    photos: Sequence[Example],
    boxed: int,
    rng: np.random.Generator,
    seed: int,
    progress: Progress,
) -> tuple[GridEncoder, Head]:
    """The first `boxed` photos may hold small things, and are seen on the fine grid too."""
    stored = [partial(corpus.store.features, photo.image_id) for photo in photos]
    read = _each(lambda extract: (extract(COARSE), extract(SEMANTIC)), stored, part_of(progress, 0, 0.25))
    encoder = GridEncoder.fit([coarse for coarse, _ in read], [semantic for _, semantic in read], seed)
    wanted = [*((row, COARSE) for row in range(len(photos))), *((row, FINE) for row in range(boxed))]
    scenes = _each(
        lambda pair: Scene(encoder(stored[pair[0]], pair[1]), _corners(photos[pair[0]])),
        wanted,
        part_of(progress, 0.25, 0.55),
    )

    def mosaic_scene(rng: np.random.Generator) -> Scene:
        def draw() -> tuple[Picture, np.ndarray]:
            photo = photos[int(rng.integers(len(photos)))]
            return corpus.store.picture(photo.image_id), _corners(photo)

        picture, boxes = mosaic(draw, rng)
        return Scene(encoder(lambda extractor: extractor.extract(picture), FINE), boxes)

    mosaics = _each(mosaic_scene, rng.spawn(MOSAICS), part_of(progress, 0.55, 0.7))

    def batch() -> list[Scene]:
        sources = [mosaics if rng.random() < MOSAIC_SHARE else scenes for _ in range(BATCH)]
        return [source[rng.integers(len(source))] for source in sources]

    steps = int(np.clip(STEPS_A_PHOTO * len(photos), *STEPS))
    return encoder, Head.fit(batch, steps, rng, part_of(progress, 0.7, 1))


def _fit_classifier(
    corpus: Corpus,
    photos: Sequence[Example],
    unboxed: Sequence[Example],
    class_ids: list[int],
    rng: np.random.Generator,
    progress: Progress,
) -> CropClassifier:
    """From the boxes' crops and the pictures of discovered classes, against backgrounds and other classes."""
    labels = {class_id: label for label, class_id in enumerate(class_ids)}
    crops = [
        (photo, _crop(photo, number), labels.get(box.class_id, -1))
        for photo in photos
        for number, box in enumerate(photo.boxes)
    ]
    rows = even_sample(
        [Example(n, label, photo.group) for n, (photo, _, label) in enumerate(crops)], MAX_CROPS, rng
    )
    samples: list[tuple[Example, Crop | NumberedCrop | None, int]] = [crops[row.image_id] for row in rows]
    windows = ((photo, _background_window(photo, rng)) for photo in photos)
    samples += [(photo, NumberedCrop(box, -1), -1) for photo, box in windows if box][:BACKGROUND_CROPS]
    wholes = [each for each in unboxed if each.class_id in labels and not each.boxes]
    others = [
        e for e in corpus.examples if e.class_id is not None and e.class_id not in labels and not e.boxes
    ]
    for each in even_sample(wholes, MAX_WHOLES_A_CLASS * len(labels), rng) + even_sample(
        others, MAX_OTHERS, rng
    ):
        samples.append((each, None, labels.get(each.class_id or -1, -1)))
    vectors = _each(
        lambda sample: EMBEDDER.vector(corpus.store.features(sample[0].image_id, EMBEDDER, sample[1])),
        samples,
        progress,
    )
    targets, groups = np.array([(label, photo.group) for photo, _, label in samples]).T
    return CropClassifier.fit(np.stack(vectors), targets, groups)


def _crop(photo: Example, number: int) -> Crop | NumberedCrop:
    """The index has already embedded the crop of an image's main box."""
    box = photo.boxes[number]
    corners = box.x1, box.y1, box.x2, box.y2
    return Crop(corners) if photo.own_boxes[:1] == [corners] else NumberedCrop(corners, number)


def _background_window(photo: Example, rng: np.random.Generator) -> Corners | None:
    sizes = rng.uniform(0.15, 0.5, (20, 2))
    corners = rng.uniform(0, 1 - sizes)
    windows = np.hstack([corners, corners + sizes])
    clear = windows[covers(windows, _corners(photo)).max(axis=1, initial=0) < 0.1]
    return tuple(clear[0].tolist()) if len(clear) else None
