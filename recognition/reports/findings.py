"""What a report stores: each query's outcome, from which every figure is worked out when it is read."""

from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import BaseModel

from recognition.models.reports import Report
from recognition.vision import Marks, Opinion, Reply


@dataclass(frozen=True)
class Outcome:
    """`image` is None for a file outside the collection. `copy_of` is a training image that it repeats."""

    name: str
    image: int | None
    truth: int
    group: int
    marks: Marks
    copy_of: int | None = None

    @property
    def is_right(self) -> bool:
        return self.marks.rank == 1

    @property
    def guess(self) -> int | None:
        return self.marks.reply.guess


@dataclass(frozen=True)
class Stranger:
    """A picture of something that the model does not know, and so should refuse."""

    group: int
    reply: Reply


@dataclass(frozen=True)
class Lookalikes:
    """Of the two classes' `images`, `crossed` are more like the other class. `first` is the larger."""

    first: int
    second: int
    crossed: int
    images: int
    examples: tuple[int, int]


@dataclass(frozen=True)
class ThinClass:
    """`photos` counts copies and groups once. `missed` of `checked` were not recognized from the rest."""

    class_id: int
    photos: int
    missed: int
    checked: int
    example: int


@dataclass(frozen=True)
class Advice:
    """Each list has the most pressing first. `checked` of the `labelled` images got a second opinion."""

    checked: int = 0
    labelled: int = 0
    mislabelled: list[Opinion] = field(default_factory=list)
    lookalikes: list[Lookalikes] = field(default_factory=list)
    thin: list[ThinClass] = field(default_factory=list)
    plain: list[tuple[int, int]] = field(default_factory=list)
    """Images with little detail, and how many points each has."""


class Findings(BaseModel):
    """`sizes` and `images` are those of the model that was asked, and `stages` is its training's account."""

    format: Literal[1] = 1
    names: dict[int, str]
    sizes: dict[int, int] = {}
    images: int = 0
    stages: list[dict[str, Any]] = []
    outcomes: list[Outcome] = []
    strangers: list[Stranger] = []
    method: str = ""
    stranger_method: str = ""
    notes: list[str] = []
    advice: Advice = Advice()

    @classmethod
    def of(cls, report: Report) -> Findings:
        return cls.model_validate(report.findings)
