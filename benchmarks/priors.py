"""Fits the cascade's priors on the `train/` folders of varied sets, and writes their table.

python -m benchmarks.priors FOLDER_OF_SETS
"""

import argparse
import csv
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations
from pathlib import Path

import numpy as np
from PIL import Image

from recognition.pictures.decoding import IMAGE_SUFFIXES, decode
from recognition.pictures.picture import Picture
from recognition.system import runtime
from recognition.system.cores import thread_pool
from recognition.vision.cascade import priors
from recognition.vision.cascade.calibration import CueTable, Regression, allowed_false_matches
from recognition.vision.cascade.fusion import SMALL_CLASS
from recognition.vision.cascade.query import Query
from recognition.vision.cascade.trials import Trial, Trials
from recognition.vision.corpus import Box, Corpus, Example
from recognition.vision.features.base import Extractor, Features
from recognition.vision.features.palette import PALETTE
from recognition.vision.features.registry import HEAD
from recognition.vision.features.stored import MemoryStore
from recognition.vision.retrieval.index_view import IndexView
from recognition.vision.retrieval.segment import Segment
from recognition.vision.settings import NETWORKS, TrainingSettings
from recognition.vision.stages.base import Stage
from recognition.vision.stages.names import NAME_CUES
from recognition.vision.stages.registry import stage_type
from recognition.vision.studio import is_studio

STAGES = (*HEAD, PALETTE.name, *NETWORKS)
MAX_QUERIES = 250
TRIALS_A_TASK = 300
MIN_DEVIATION = 0.4
# Several unlabelled images may show one thing, so none gains by leading the others.
OF_CLASSES = (".margin", ".gap", ".part", ".side", ".size", *NAME_CUES)

Item = tuple[str, Path]
"""A class's name, and one of its pictures."""


@dataclass(frozen=True)
class Task:
    """A collection to build, and what to search it with."""

    name: str
    situation: priors.Situation
    stored: Sequence[Item]
    asked: Sequence[Item]


@cache
def _box_rows(folder: Path) -> list[dict[str, str]]:
    table = folder / "boxes.csv"
    return list(csv.DictReader(table.read_text().splitlines())) if table.exists() else []


def boxes_of(path: Path, class_id: int) -> Iterator[Box]:
    for row in _box_rows(path.parent):
        if row["file"] == path.name:
            corners = np.array([float(row[corner]) for corner in ("x1", "y1", "x2", "y2")])
            with Image.open(path) as image:
                yield Box(class_id, *(corners / (image.size * 2)).clip(0, 1).tolist())


def items_of(folder: Path) -> list[Item]:
    """A picture's class is its folder's, or else that of its box."""
    boxed = {folder / row["file"]: row["class"] for row in _box_rows(folder)}
    paths = (path for path in sorted(folder.rglob("*.*")) if path.suffix.lower() in IMAGE_SUFFIXES)
    return [(boxed.get(path, "") if path.parent == folder else path.parent.name, path) for path in paths]


def split(items: Sequence[Item], shots: int, seed: int = 0) -> tuple[list[Item], list[Item]]:
    """So many pictures of each class, and the others. A negative number counts from the end."""
    members = defaultdict(list)
    for row in np.random.default_rng(seed).permutation(len(items)).tolist():
        members[items[row][0]].append(items[row])
    stored = [item for each in members.values() for item in each[:shots] or each]
    return stored, sorted(set(items).difference(stored))


def _by_size(shots: int) -> priors.Situation:
    return "large" if shots > SMALL_CLASS else "small"


def tasks(root: Path) -> Iterator[Task]:
    names = ("catalogue", "grocery", "logos", "beans", "steel", "holidays", "ukbench", "caltech101")
    sets = {name: items_of(root / name / "train") for name in names}
    half = set(sorted(dict(sets["caltech101"]))[::2])
    kinds = [item for item in sets["caltech101"] if item[0] in half]
    shots = {
        "grocery": (1, 3, 5),
        "logos": (1, 8),
        "beans": (8, 20),
        "steel": (2, 6),
        "holidays": (-1,),
        "ukbench": (1,),
    }
    for name, counts in shots.items():
        for count in counts:
            yield Task(f"{name} {count}", _by_size(count), *split(sets[name], count))
    for count in (1, 8):
        yield Task(f"caltech101 {count}", _by_size(count), *split(kinds, count))

    for name, items, classes in (("ukbench", sets["ukbench"], 3), ("caltech101", kinds, 2)):
        stored, others = split(items, 2)
        few = sorted(dict(stored))[5 : 5 + classes]
        asked = [item for n, item in enumerate(others) if item[0] in few or n % (len(others) // 30) == 0]
        yield Task(f"{name}, {classes} classes", "small", [item for item in stored if item[0] in few], asked)

    yield Task("catalogue", "studio", sets["catalogue"], sets["grocery"])
    taught, others = split(sets["grocery"], 1)
    yield Task("catalogue, taught", "studio", sets["catalogue"] + taught[::3], others)
    studio = {path for _, path in kinds if is_studio(decode(path))}
    plain = split([item for item in kinds if item[1] in studio], 1)[0]
    photos = [item for item in kinds if item[0] in dict(plain) and item[1] not in studio]
    yield Task("caltech101, studio", "studio", plain, photos)

    for name in ("holidays", "ukbench"):
        yield Task(f"{name}, unlabelled", "unlabelled", *split(sets[name], 1))
    # Another leaf, or another chair, is not the one in the picture.
    for name, items in {"beans": sets["beans"], "steel": sets["steel"], "caltech101": kinds[::3]}.items():
        alone = [(str(row), path) for row, (_, path) in enumerate(items) if "Faces" not in path.parent.name]
        yield Task(f"{name}, unlabelled", "unlabelled", alone[::2], alone[1::2])


class Pictures:
    """Decodes and describes each file once, for all tasks."""

    def __init__(self) -> None:
        self._ids: dict[Path, int] = {}
        self._pictures: dict[int, Picture] = {}
        self._asked: dict[tuple[int, Extractor], Features] = {}
        self.store = MemoryStore(self._pictures)

    def id_of(self, path: Path) -> int:
        if path not in self._ids:
            self._ids[path] = len(self._ids)
            self._pictures[self._ids[path]] = decode(path)
        return self._ids[path]

    def query(self, index_view: IndexView, image_id: int) -> Query:
        def extract(extractor: Extractor) -> Features:
            if (key := (image_id, extractor)) not in self._asked:
                self._asked[key] = extractor.extract(self._pictures[image_id])
            return self._asked[key]

        return Query(index_view, lambda: self._pictures[image_id], extract)


def run(task: Task, pictures: Pictures) -> tuple[list[Stage], list[Trial]]:
    class_ids = {name: n for n, name in enumerate(sorted({name for name, _ in [*task.stored, *task.asked]}))}
    examples = [
        Example(pictures.id_of(path), class_ids[name], n, tuple(boxes_of(path, class_ids[name])))
        for n, (name, path) in enumerate(task.stored)
    ]
    corpus = Corpus(examples, pictures.store, class_names={n: name for name, n in class_ids.items()})
    chosen = np.random.default_rng(0).permutation(len(task.asked))[:MAX_QUERIES].tolist()
    asked = [(pictures.id_of(task.asked[row][1]), class_ids[task.asked[row][0]]) for row in chosen]
    settings = TrainingSettings(descriptors=HEAD + NETWORKS)
    with thread_pool() as pool:
        fitted = pool.map(lambda name: stage_type(name).fit(name, corpus, settings, lambda _: None), STAGES)
        stages = [stage for stage in fitted if stage]
        index_view = IndexView.of(
            [Segment.of(corpus, stages)], {each.image_id: each.class_id for each in examples}
        )
        trials = Trials(corpus, index_view, stages, settings.scoring)
        found = pool.map(
            lambda each: list(trials.ask(pictures.query(index_view, each[0]), each[1], index_view)), asked
        )
        return stages, [trial for of_query in found for trial in of_query]


def pooled(of_tasks: Sequence[Sequence[Trial]], stages: Sequence[Stage]) -> CueTable:
    """Each task counts alike, however many queries it has."""
    table = CueTable.of([trial for trials in of_tasks for trial in trials], stages)
    shares = np.concatenate([np.full(len(trials), 2 * TRIALS_A_TASK / len(trials)) for trials in of_tasks])
    return replace(table, counts=table.counts * shares)


def fitted_row(
    of_tasks: Sequence[Sequence[Trial]], pool: CueTable, stages: Sequence[Stage], start: priors.Priors
) -> dict[str, float]:
    """The bar is high enough for each task whose classes are too small to set a bar of their own."""
    weights = Regression.of(pool, stages, start).weights
    for trials in of_tasks:
        if np.median([trial.stored for trial in trials if trial.known] or [0]) <= SMALL_CLASS:
            regression = Regression.of(CueTable.of(trials, stages), stages, start._replace(means=weights))
            weights = regression.guarded(weights, allowed_false_matches(pool.known))
    return dict(zip([*start.names, priors.NONE], weights.round(2).tolist(), strict=True))


def fitted_table(
    trials: dict[priors.Situation, list[list[Trial]]], stages: Sequence[Stage]
) -> dict[str, dict]:
    """For each situation, a row for each choice of stages. All start from one fit to classes of any size."""
    table: dict[str, dict] = {situation: {} for situation in trials}
    pools = {situation: pooled(of_tasks, stages) for situation, of_tasks in trials.items()}
    classes = pooled([*trials["large"], *trials["small"]], stages)
    for chosen in (each for count in range(1, len(stages) + 1) for each in combinations(stages, count)):
        names, means, deviations = priors.declared(chosen)
        deviations = np.maximum(deviations, MIN_DEVIATION)
        means = Regression.of(classes, chosen, priors.Priors(names, means, deviations)).weights
        for situation, pool in pools.items():
            unused = [
                situation == "unlabelled" and name.endswith(OF_CLASSES) for name in [*names, priors.NONE]
            ]
            start = priors.Priors(names, np.where(unused, 0, means), np.where(unused, 1e-3, deviations))
            key = "+".join(stage.name for stage in chosen)
            table[situation][key] = fitted_row(trials[situation], pool, chosen, start)
    return table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    runtime.prepare()
    pictures, trials = Pictures(), defaultdict(list)
    for task in tasks(parser.parse_args().sets):
        stages, found = run(task, pictures)
        trials[task.situation].append(found)
        print(f"{task.name}: {len(found)} trials", flush=True)
    priors.TABLE.write_text(json.dumps(fitted_table(trials, stages), indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
