"""Runs each system in a process of its own on the same one core, and has them take turns."""

import multiprocessing
import os
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks.product import COLLECTION, first_cores

_system: Callable[[Path], Any]


def treesight(data: Path) -> Callable[[Path], str | None]:
    """The bare call behind the command, the pages and the API: from a file to the answer with regions."""
    os.environ |= {"TREESIGHT_DATA": str(data), "DJANGO_SETTINGS_MODULE": "searchsite.settings"}
    import django

    django.setup()
    from recognition.models import Collection
    from recognition.searching.search import search
    from recognition.system import runtime

    runtime.prepare()
    collection = Collection.objects.get(name=COLLECTION)
    return lambda query: search(collection, query).classes[0].name


def _confine() -> None:
    os.sched_setaffinity(0, first_cores(1))


def _build(make: Callable[..., Any], arguments: tuple[Any, ...]) -> float:
    global _system
    started = time.perf_counter()
    _system = make(*arguments)
    return time.perf_counter() - started


def _ask(query: Path) -> tuple[float, Any]:
    started = time.perf_counter()
    answer = _system(query)
    return time.perf_counter() - started, answer


class Contender:
    """`make(*arguments)` gives the function to time."""

    def __init__(self, make: Callable[..., Any], *arguments: Any) -> None:
        os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        self._process = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _confine)
        self.build_seconds = self._process.submit(_build, make, arguments).result()

    def ask(self, query: Path) -> tuple[float, Any]:
        return self._process.submit(_ask, query).result()


@dataclass(frozen=True)
class Result:
    milliseconds: float
    answers: list[Any]

    def top1(self, queries: Sequence[Path]) -> float:
        return mean(answer == query.parent.name for answer, query in zip(self.answers, queries, strict=True))


def race(contenders: Mapping[str, Contender], queries: Sequence[Path]) -> dict[str, Result]:
    """Mean times once warm. Taking turns on each query spreads the machine's moods evenly."""
    for query in queries[:8]:
        for contender in contenders.values():
            contender.ask(query)
    turns = [[contender.ask(query) for contender in contenders.values()] for query in queries]
    return {
        name: Result(1000 * mean(seconds for seconds, _ in own), [answer for _, answer in own])
        for name, own in zip(contenders, zip(*turns, strict=True), strict=True)
    }
