"""A report's figures, from its queries' results."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from recognition.reports import estimates
from recognition.reports.estimates import Estimate
from recognition.reports.findings import Findings, KnownQuery, UnknownQuery
from recognition.vision import REPORTED_TOP_K, chance_average_precision, chance_top_k

THRESHOLDS = [step / 100 for step in range(101)]


@dataclass(frozen=True)
class Figure:
    key: str
    title: str
    meaning: str
    estimate: Estimate
    chance: float | None = None


@dataclass(frozen=True)
class ClassFigures:
    """A class that was never the answer has no precision."""

    class_id: int
    name: str
    recall: Estimate
    precision: Estimate | None
    f_score: Estimate


@dataclass(frozen=True)
class Tradeoff:
    """`right`, `wrong` and `refused` share out the known things.

    `false_match` is of the real unknown things, or of the simulated ones if there are no real ones.
    """

    threshold: float
    right: float
    wrong: float
    refused: float
    false_match: float | None
    simulated_false_match: float | None


def top_k(top: int, known: Sequence[KnownQuery]) -> Estimate | None:
    ranks = (each.result.rank for each in known)
    return estimates.mean([rank is not None and rank <= top for rank in ranks], _groups(known))


def overall(findings: Findings) -> dict[str, Figure]:
    known, sizes = findings.known, findings.sizes
    top1, top6 = top_k(1, known), top_k(REPORTED_TOP_K, known)
    precision = estimates.mean([each.result.average_precision for each in known], _groups(known))
    if not (top1 and top6 and precision):
        return {}
    truths, classes = [each.truth for each in known], by_class(findings)
    tested = Counter(truths)
    effective_n = estimates.effective_sample_size(_groups(known), [1 / tested[truth] for truth in truths])

    def over_classes(name: str) -> Estimate:
        values = [estimate.value if (estimate := getattr(each, name)) else 0 for each in classes]
        return estimates.wilson(float(np.mean(values)), effective_n, len(known))

    shuffled = {size: chance_average_precision(size, findings.images) for size in set(sizes.values())}
    chances = {
        "top1": chance_top_k(1, truths, sizes),
        "balanced_accuracy": 1 / len(sizes),
        "top6": chance_top_k(REPORTED_TOP_K, truths, sizes),
        "map": float(np.mean([shuffled[sizes[truth]] for truth in truths])),
    }
    rows = [
        ("top1", "Top-1", "The first class is the right one.", top1),
        (
            "balanced_accuracy",
            "Balanced accuracy",
            "Top-1, with each class counted equally.",
            over_classes("recall"),
        ),
        ("top6", "Top-6", "The right class is among the first six.", top6),
        ("map", "mAP", "How near the top the right class's images are listed.", precision),
        (
            "precision",
            "Precision",
            "When a class comes first, how often that is right.",
            over_classes("precision"),
        ),
        ("recall", "Recall", "How many of a class's photos are recognized.", over_classes("recall")),
        ("f_score", "F-score", "Precision and recall in one figure.", over_classes("f_score")),
    ]
    return {row[0]: Figure(*row, chances.get(row[0])) for row in rows}


def by_class(findings: Findings) -> list[ClassFigures]:
    """The classes that were tested, worst first."""
    showing, named = defaultdict(list), defaultdict(list)
    for query in findings.known:
        showing[query.truth].append(query)
        named[query.predicted].append(query)
    rows = []
    for class_id, known in showing.items():
        involved = known + [each for each in named[class_id] if each.truth != class_id]
        f_score = estimates.f_score([each.is_right for each in involved], _groups(involved))
        recall = top_k(1, known)
        assert recall and f_score
        rows.append(
            ClassFigures(class_id, findings.names[class_id], recall, top_k(1, named[class_id]), f_score)
        )
    return sorted(rows, key=lambda row: (row.f_score.value, -row.recall.n, row.name))


def tradeoff(findings: Findings, threshold: float) -> Tradeoff:
    named = [(each.result.prediction.named_at(threshold), each.truth) for each in findings.known]
    right = sum(name == truth for name, truth in named)
    refused = sum(name is None for name, _ in named)
    right_share, wrong, refused_share = (
        n / len(named) for n in (right, len(named) - right - refused, refused)
    )
    real, simulated = (false_matches(each, threshold) for each in (findings.unknown, findings.simulated))
    unknown = real or simulated
    return Tradeoff(
        threshold,
        right_share,
        wrong,
        refused_share,
        unknown.value if unknown else None,
        simulated.value if simulated else None,
    )


def false_matches(unknown: Sequence[UnknownQuery], threshold: float) -> Estimate | None:
    """The share of these unknown things that get a name."""
    named = [each.prediction.named_at(threshold) is not None for each in unknown]
    return estimates.mean(named, [each.group for each in unknown])


def at_threshold(findings: Findings, threshold: float) -> dict[str, Figure]:
    """Real unknown things and simulated ones are never averaged together."""
    named = [(each.result.prediction.named_at(threshold), each.truth) for each in findings.known]
    wrong = estimates.mean([name not in (None, truth) for name, truth in named], _groups(findings.known))
    real, simulated = (false_matches(each, threshold) for each in (findings.unknown, findings.simulated))
    rows = [
        ("wrong_match", "Wrong names", "Known things that a search names as another class.", wrong),
        ("false_match", "False matches", "Real photos of unknown things that get a name.", real),
        (
            "simulated_false_match",
            "Simulated false matches",
            "Photos that get a name with their class hidden.",
            simulated,
        ),
    ]
    return {key: Figure(key, title, meaning, estimate) for key, title, meaning, estimate in rows if estimate}


def name_of_test(findings: Findings, key: str) -> str:
    """What a figure was measured on."""
    if key == "simulated_false_match":
        return "Classes hidden"
    if key.startswith("box_"):
        return findings.box_source.label
    return (findings.unknown_source if key == "false_match" else findings.source).label


def most_confident_first(unknown: Sequence[UnknownQuery]) -> list[UnknownQuery]:
    return sorted(
        unknown, key=lambda each: (each.prediction.nameable, each.prediction.confidence), reverse=True
    )


def _groups(known: Sequence[KnownQuery]) -> list[int]:
    return [each.group for each in known]
