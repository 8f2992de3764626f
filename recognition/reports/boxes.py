"""Precision, recall and average precision of the boxes that searches drew."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from recognition.reports import estimates
from recognition.reports.estimates import Estimate
from recognition.reports.figures import Figure
from recognition.reports.findings import BoxedQuery, Findings
from recognition.vision import BoxMatch, box_average_precision


@dataclass(frozen=True)
class BoxFigures:
    """With no true box there is no recall, and with no region no precision."""

    class_id: int
    name: str
    recall: Estimate | None
    precision: Estimate | None
    average_precision: float | None
    missed: int
    false: int


def overall(findings: Findings) -> list[Figure]:
    """Empty if no tested image has a box."""
    matches = [(match, each.group) for each in findings.boxed for match in each.result.matches]
    rows = [
        ("box_recall", "Boxes found", "Your boxes that a search outlined.", _recall(matches)),
        ("box_precision", "Outlines right", "Outlines that lie on one of your boxes.", _precision(matches)),
        ("box_f_score", "Box F-score", "The two in one figure.", estimates.f_score(*_hits(matches))),
    ]
    return [Figure(key, title, meaning, estimate) for key, title, meaning, estimate in rows if estimate]


def by_class(findings: Findings) -> list[BoxFigures]:
    """The classes with the most errors first."""
    matches, ranked = defaultdict(list), defaultdict(list)
    for query in findings.boxed:
        for match in query.result.matches:
            matches[match.class_id].append((match, query.group))
        for match in query.result.ranked:
            ranked[match.class_id].append(match)
    rows = [
        BoxFigures(
            class_id,
            findings.names[class_id],
            _recall(found),
            _precision(found),
            box_average_precision(ranked[class_id]),
            missed=sum(match.kind == "miss" for match, _ in found),
            false=sum(match.kind == "false" for match, _ in found),
        )
        for class_id, found in matches.items()
    ]
    return sorted(rows, key=lambda row: (-row.missed - row.false, row.name))


def mean_average_precision(rows: Sequence[BoxFigures]) -> float | None:
    values = [row.average_precision for row in rows if row.average_precision is not None]
    return float(np.mean(values)) if values else None


def with_errors(findings: Findings, class_id: int | None = None) -> list[BoxedQuery]:
    """The images with a missed box or a false one, of this class or of any. The worst come first."""

    def errors(query: BoxedQuery) -> int:
        return sum(each.kind != "hit" and class_id in (None, each.class_id) for each in query.result.matches)

    return sorted(filter(errors, findings.boxed), key=errors, reverse=True)


def _hits(matches: Sequence[tuple[BoxMatch, int]], without: str = "") -> tuple[list[bool], list[int]]:
    kept = [(match, group) for match, group in matches if match.kind != without]
    return [match.kind == "hit" for match, _ in kept], [group for _, group in kept]


def _recall(matches: Sequence[tuple[BoxMatch, int]]) -> Estimate | None:
    return estimates.mean(*_hits(matches, without="false"))


def _precision(matches: Sequence[tuple[BoxMatch, int]]) -> Estimate | None:
    return estimates.mean(*_hits(matches, without="miss"))
