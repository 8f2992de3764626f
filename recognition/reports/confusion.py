"""Which classes are taken for which, in pieces small enough to read."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from recognition.reports.findings import Findings, Outcome

SIDE = 20


@dataclass(frozen=True)
class Cell:
    """`share` is of the true class's test images. With no `guess`, it holds any answer with no column."""

    truth: int
    guess: int | None
    count: int
    share: float


class Confusion:
    def __init__(self, findings: Findings) -> None:
        self.names = findings.names
        surest_first = sorted(findings.outcomes, key=lambda each: -each.marks.reply.confidence)
        self.counts = Counter((each.truth, each.guess) for each in surest_first)
        self.tested = Counter(each.truth for each in findings.outcomes)

    def cell(self, truth: int, guess: int | None, count: int | None = None) -> Cell:
        count = self.counts[truth, guess] if count is None else count
        return Cell(truth, guess, count, count / max(self.tested[truth], 1))

    def mixups(self) -> list[Cell]:
        """Commonest first, and then surest."""
        return [self.cell(truth, guess) for (truth, guess), _ in self.counts.most_common() if truth != guess]

    def classes(self) -> list[int]:
        """All, by name, if they fit one piece. Else those in a mix-up, each beside its counterpart."""
        everything = {each for pair in self.counts for each in pair if each is not None}
        if len(everything) <= SIDE:
            return sorted(everything, key=lambda class_id: self.names[class_id].casefold())
        pairs = ((cell.truth, cell.guess) for cell in self.mixups())
        return list(dict.fromkeys(each for pair in pairs for each in pair if each is not None))

    def rows(self, class_ids: Sequence[int]) -> list[list[Cell]]:
        """A cell for each of these classes, and a last one for any other answer."""
        rows = []
        for truth in (each for each in class_ids if each in self.tested):
            cells = [self.cell(truth, guess) for guess in class_ids]
            rows.append([*cells, self.cell(truth, None, self.tested[truth] - sum(c.count for c in cells))])
        return rows


def mistakes(outcomes: Sequence[Outcome]) -> list[Outcome]:
    """The most confident first, since those are the ones that mislead."""
    return sorted((each for each in outcomes if not each.is_right), key=lambda e: -e.marks.reply.confidence)
