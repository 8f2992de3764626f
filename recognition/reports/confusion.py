"""The confusion matrix, in pages small enough to read."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from recognition.reports.findings import Findings, KnownQuery

CLASSES_PER_PAGE = 20


@dataclass(frozen=True)
class Cell:
    """`share` is of the true class's test images. With no `predicted`, it holds any answer with no column."""

    truth: int
    predicted: int | None
    count: int
    share: float


class Confusion:
    def __init__(self, findings: Findings) -> None:
        self.names = findings.names
        surest_first = sorted(findings.known, key=lambda each: -each.result.prediction.confidence)
        self.counts = Counter((each.truth, each.predicted) for each in surest_first)
        self.tested = Counter(each.truth for each in findings.known)

    def cell(self, truth: int, predicted: int | None, count: int | None = None) -> Cell:
        count = self.counts[truth, predicted] if count is None else count
        return Cell(truth, predicted, count, count / max(self.tested[truth], 1))

    def confusions(self) -> list[Cell]:
        """Commonest first, and then surest."""
        return [
            self.cell(truth, predicted)
            for (truth, predicted), _ in self.counts.most_common()
            if truth != predicted
        ]

    def classes(self) -> list[int]:
        """All, by name, if they fit one page. Else those in a mix-up, each beside its counterpart."""
        everything = {each for pair in self.counts for each in pair if each is not None}
        if len(everything) <= CLASSES_PER_PAGE:
            return sorted(everything, key=lambda class_id: self.names[class_id].casefold())
        pairs = ((cell.truth, cell.predicted) for cell in self.confusions())
        return list(dict.fromkeys(each for pair in pairs for each in pair if each is not None))

    def rows(self, class_ids: Sequence[int]) -> list[list[Cell]]:
        """A cell for each of these classes, and a last one for any other answer."""
        rows = []
        for truth in (each for each in class_ids if each in self.tested):
            cells = [self.cell(truth, predicted) for predicted in class_ids]
            rows.append([*cells, self.cell(truth, None, self.tested[truth] - sum(c.count for c in cells))])
        return rows


def mistakes(known: Sequence[KnownQuery]) -> list[KnownQuery]:
    """The most confident first, since those are the ones that mislead."""
    return sorted(
        (each for each in known if not each.is_right), key=lambda e: -e.result.prediction.confidence
    )
