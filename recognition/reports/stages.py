"""What each stage of a search adds, and what it costs."""

from dataclasses import dataclass

import numpy as np

from recognition.reports.findings import Findings

OTHER_STEPS = {"decode": "Reading the photo", "mirror": "Mirror image", "detector": "Finding boxes"}


@dataclass(frozen=True)
class Latency:
    """In seconds, over the searches that took the step: the share `ran` of all."""

    ran: float
    median: float
    p95: float
    """The 95th percentile."""


@dataclass(frozen=True)
class StageRow:
    """`top1` is of searches cut off after this stage, and `adds` its gain on the stage before."""

    name: str
    title: str
    latency: Latency | None
    top1: float | None = None
    adds: float | None = None


def whole_search(findings: Findings) -> Latency | None:
    return _latency([each.result.total_seconds for each in findings.known if each.result.seconds], findings)


def rows(findings: Findings) -> list[StageRow]:
    results = [each.result for each in findings.known]
    titles = OTHER_STEPS | {stage["name"]: stage["title"] for stage in findings.stages}
    staged = [each for each in results if each.top1_by_stage]
    cascade = list(dict.fromkeys(name for each in results for name in each.top1_by_stage))
    table, before = [], None
    for name in dict.fromkeys(["decode", *cascade, *(name for each in results for name in each.seconds)]):
        latency = _latency([each.seconds[name] for each in results if name in each.seconds], findings)
        title = titles.get(name, name.capitalize())
        if name in cascade:
            top1 = sum(each.top1_by_stage.get(name, False) for each in staged) / len(staged)
            table.append(StageRow(name, title, latency, top1, None if before is None else top1 - before))
            before = top1
        elif latency:
            table.append(StageRow(name, title, latency))
    return table


def _latency(seconds: list[float], findings: Findings) -> Latency | None:
    if not seconds:
        return None
    timed = sum(bool(each.result.seconds) for each in findings.known)
    return Latency(len(seconds) / timed, *np.percentile(seconds, [50, 95]).tolist())
