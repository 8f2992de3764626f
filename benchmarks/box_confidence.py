"""Fits the weights that turn a box's cues into its confidence, on the `train/` folders of sets with boxes.

python -m benchmarks.box_confidence FOLDER_OF_SETS

A third of each set is held out. So are some whole classes, as unknown things. Unrelated photos are searched
too, alone and in mosaics with the held-out ones.
"""

import argparse
import csv
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from recognition.pictures.decoding import decode
from recognition.pictures.picture import Picture
from recognition.system import runtime
from recognition.system.cores import thread_pool
from recognition.vision.cascade.evidence import Evidence
from recognition.vision.cascade.fusion import THRESHOLD
from recognition.vision.cascade.query import Query
from recognition.vision.corpus import Box, Corpus, Example
from recognition.vision.features.registry import HEAD
from recognition.vision.features.stored import MemoryStore
from recognition.vision.localize.boxes import areas, overlaps
from recognition.vision.localize.patches.detector import Judged, PatchDetector
from recognition.vision.localize.patches.mosaics import mosaic
from recognition.vision.localize.tiles import Photo
from recognition.vision.locating import Locator
from recognition.vision.model import Model
from recognition.vision.recognizer import Recognizer
from recognition.vision.settings import NETWORKS, TrainingSettings
from recognition.vision.stopwatch import Stopwatch
from recognition.vision.training import train

SETS, UNRELATED = ("raccoons", "cards", "logos", "caltech4"), "caltech101"
# These are the classes of caltech4, which are no unrelated things to it.
RELATED = ("Faces", "Motorbikes", "airplanes", "car_side")
MAX_PHOTOS, UNRELATED_PHOTOS, MOSAICS = 210, 10, 6
CLASSES_TO_ONE_UNKNOWN = 7


class Boxed(NamedTuple):
    picture: Picture
    boxes: np.ndarray
    class_ids: list[int]


def read(folder: Path) -> list[Boxed]:
    rows = defaultdict(list)
    for row in csv.DictReader((folder / "boxes.csv").read_text().splitlines()):
        rows[row["file"]].append(row)
    names = sorted({row["class"] for each in rows.values() for row in each})
    photos = []
    for file in sorted(rows)[:MAX_PHOTOS]:
        picture = decode(folder / file)
        boxes = np.array([[float(row[key]) for key in ("x1", "y1", "x2", "y2")] for row in rows[file]])
        class_ids = [1 + names.index(row["class"]) for row in rows[file]]
        photos.append(Boxed(picture, (boxes / (picture.full_size * 2)).clip(0, 1), class_ids))
    return photos


def trained(photos: list[Boxed], folder: Path) -> Recognizer:
    examples = [
        Example(n, ids[areas(boxes).argmax()], n, tuple(map(Box, ids, *boxes.T.tolist(), strict=True)))
        for n, (_, boxes, ids) in enumerate(photos)
    ]
    corpus = Corpus(examples, MemoryStore({n: photo.picture for n, photo in enumerate(photos)}))
    train(corpus, TrainingSettings(descriptors=(*HEAD, *NETWORKS)), folder, lambda share: None)
    return Recognizer.of(Model.load(folder), {each.image_id: each.class_id for each in examples})


def split(root: Path, name: str) -> tuple[list[Boxed], list[Boxed]]:
    """The photos to train on, and those to search with."""
    rng, photos = np.random.default_rng(0), read(root / name / "train")
    known = [each for each in photos if all(class_id % CLASSES_TO_ONE_UNKNOWN for class_id in each.class_ids)]
    unknown = [each for each in photos if not all(c % CLASSES_TO_ONE_UNKNOWN for c in each.class_ids)]
    paths = [
        p for p in sorted((root / UNRELATED / "train").glob("*/*")) if not p.parent.name.startswith(RELATED)
    ]
    unrelated = [Boxed(decode(paths[row]), np.empty((0, 4)), []) for row in rng.permutation(len(paths))[:40]]
    asked = known[::3] + unknown[::2] + unrelated[:UNRELATED_PHOTOS]
    if np.median([areas(each.boxes).max() for each in photos]) > 0.25:
        asked += [_mosaic(known[::3], unrelated, rng) for _ in range(MOSAICS)]
    return [each for n, each in enumerate(known) if n % 3], asked


def _mosaic(things: list[Boxed], others: list[Boxed], rng: np.random.Generator) -> Boxed:
    """Of one class, so that the boxes need no names."""
    class_id = things[rng.integers(len(things))].class_ids[0]
    pools = [each for each in things if each.class_ids[0] == class_id], others

    def draw() -> tuple[Picture, np.ndarray]:
        pool = pools[rng.integers(2)]
        return pool[rng.integers(len(pool))][:2]

    picture, boxes = mosaic(draw, rng)
    return Boxed(picture, boxes, [class_id] * len(boxes))


def outcomes(recognizer: Recognizer, photo: Boxed) -> list[tuple[Judged, bool]]:
    """Each candidate, and whether it is the first to find a true box."""
    view, detector = recognizer.index_view, recognizer.model.detector
    assert isinstance(detector, PatchDetector)
    evidence = Evidence(Query.of(view, photo.picture), view, "signatures")
    *_, (verdict, _) = recognizer.cascade(evidence, Stopwatch())
    locator = Locator(recognizer, Photo(photo.picture), evidence, verdict, THRESHOLD)
    scan, outlines = locator.scan(detector, set(detector.class_ids.tolist()))
    free, found = np.ones(len(photo.boxes), bool), []
    for each in scan.judged(outlines):
        near = overlaps(each.candidate.box[None], photo.boxes)[0] >= 0.5
        hits = np.flatnonzero(free & near & np.equal(photo.class_ids, each.class_id))
        free[hits[:1]] = False
        found.append((each, bool(len(hits))))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    runtime.prepare()
    cues, right, weights = [], [], []
    for name in SETS:
        stored, asked = split(parser.parse_args().sets, name)
        with tempfile.TemporaryDirectory() as folder, thread_pool() as pool:
            searches = pool.map(outcomes, [trained(stored, Path(folder))] * len(asked), asked)
            found = [outcome for each in searches for outcome in each]
        cues += [each.cues for each, _ in found]
        right += [is_right for _, is_right in found]
        weights += [100 / len(found)] * len(found)
        print(f"{name}: {len(found)} candidates", flush=True)
    scales = np.std(cues, axis=0)
    fit = LogisticRegression().fit(np.divide(cues, scales), right, sample_weight=weights)
    print(f"WEIGHTS = {(fit.coef_[0] / scales).round(1).tolist()}, OFFSET = {fit.intercept_[0]:.1f}")


if __name__ == "__main__":
    main()
