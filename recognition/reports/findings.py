"""What a report stores: each query's result. Every figure is computed from those when it is read."""

from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import BaseModel, Field

from recognition import records
from recognition.models.reports import Report, Source
from recognition.models.results import told_apart
from recognition.vision import BoxResult, LabelCheck, Prediction, QueryResult


@dataclass(frozen=True)
class KnownQuery:
    """`image` is None for a file outside the collection. `copy_of` is a training image that it repeats."""

    name: str
    image: int | None
    truth: int
    group: int
    result: QueryResult
    copy_of: int | None = None

    @property
    def is_right(self) -> bool:
        return self.result.rank == 1

    @property
    def predicted(self) -> int | None:
        return self.result.prediction.class_id


@dataclass(frozen=True)
class UnknownQuery:
    """A picture of something that the model does not know, and so should refuse.

    A simulated one has its hidden class as `group`, since one look-alike class misleads for all its photos.
    """

    group: int
    prediction: Prediction
    name: str = ""
    image: int | None = None


@dataclass(frozen=True)
class BoxedQuery:
    name: str
    image: int | None
    group: int
    result: BoxResult


@dataclass(frozen=True)
class Lookalikes:
    """Of the two classes' `images`, `confused` are more like the other class. `first` is the larger."""

    first: int
    second: int
    confused: int
    images: int
    examples: tuple[int, int]


@dataclass(frozen=True)
class SmallClass:
    """`photos` counts copies and groups once. `missed` of `checked` were not recognized from the rest."""

    class_id: int
    photos: int
    missed: int
    checked: int
    example: int
    lookalike: int | None = None
    """The class that it is most easily taken for."""
    studio_only: bool = False


@dataclass(frozen=True)
class Advice:
    """Each list has the most pressing first. `checked` of the `labelled` images were audited."""

    checked: int = 0
    labelled: int = 0
    mislabelled: list[LabelCheck] = field(default_factory=list)
    lookalikes: list[Lookalikes] = field(default_factory=list)
    needs_photos: list[SmallClass] = field(default_factory=list)
    little_detail: list[tuple[int, int]] = field(default_factory=list)
    """Images with little detail, and how many points each has."""


class Findings(BaseModel):
    """`sizes` and `images` are those of the model that was tested; `stages` is from its training."""

    format: Literal[2] = 2
    source: Source = Source.NONE
    test_set: str = ""
    """A digest of the collection's test set when the report began."""
    names: dict[int, str]
    titles: dict[int, str] = Field(default={}, exclude=True)
    """What pages call each class: its title of today, or else its name."""
    sizes: dict[int, int] = {}
    images: int = 0
    stages: list[dict[str, Any]] = []
    known: list[KnownQuery] = []
    unknown: list[UnknownQuery] = []
    unknown_source: Source = Source.HELD_OUT
    simulated: list[UnknownQuery] = []
    boxed: list[BoxedQuery] = []
    method: str = ""
    box_source: Source = Source.HELD_OUT
    box_method: str = ""
    caveats: list[str] = []
    """Why new photos may fare otherwise than the tested ones."""
    notes: list[str] = []
    advice: Advice = Advice()

    @classmethod
    def of(cls, report: Report) -> Findings:
        findings = cls.model_validate(report.findings)
        titles = records.class_titles(findings.names)
        shown = told_apart({name: titles.get(pk, name) for pk, name in findings.names.items()})
        findings.titles = dict(zip(findings.names, shown, strict=True))
        return findings
