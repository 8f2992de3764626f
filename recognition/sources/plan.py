"""What an import is going to do with each file."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from recognition.sources.files import SourceFile
from recognition.sources.options import ImportQuestion

SHARES = (1.0, 1.0)


@dataclass(frozen=True)
class PlannedBox:
    """`frame` is the width and height that the corners refer to; None means the upright image's own."""

    label: str
    corners: tuple[float, float, float, float]
    frame: tuple[float, float] | None = None

    @property
    def area(self) -> float:
        x1, y1, x2, y2 = self.corners
        return abs((x2 - x1) * (y2 - y1))

    def shares(self, size: tuple[int, int]) -> tuple[float, float, float, float] | None:
        """The corners as shares of an image of `size`, or None if the box cannot be placed on it."""
        width, height = self.frame or size
        if size[0] != size[1] and (height, width) == size:
            return None  # drawn by a tool that ignored the photo's rotation
        x1, x2 = sorted(min(1.0, max(0.0, x / width)) for x in self.corners[0::2])
        y1, y2 = sorted(min(1.0, max(0.0, y / height)) for y in self.corners[1::2])
        return (x1, y1, x2, y2) if x1 < x2 and y1 < y2 else None


@dataclass(eq=False)
class Entry:
    """One image. `label` is the class by its place or name; a class in `stated`, by a labels file, wins."""

    file: SourceFile
    name: str
    label: str = ""
    stated: list[str] = field(default_factory=list)
    group: str = ""
    test: bool = False
    unconfirmed: bool = False
    boxes: list[PlannedBox] = field(default_factory=list)
    # An empty cell is kept, since it clears a value. `products` has the same cells, by their row's code.
    extra: dict[str, str] = field(default_factory=dict)
    products: dict[str, dict[str, str]] = field(default_factory=dict)
    is_named_in_table: bool = False

    def state(self, label: str) -> None:
        if label and label not in self.stated:
            self.stated.append(label)

    @property
    def given(self) -> set[str]:
        """Every class that labels files gave it or its boxes."""
        return {*self.stated, *(box.label for box in self.boxes)} - {""}


@dataclass(frozen=True)
class Remark:
    """The account of a file that is no entry, or of one line in a labels file."""

    path: str
    outcome: Literal["skipped", "failed", "used"]
    reason: str


@dataclass(frozen=True)
class ClassDetails:
    name: str
    notes: str = ""
    link: str = ""
    background: bool = False
    extra: dict[str, str] = field(default_factory=dict)
    # The path of its entry.
    cover: str = ""


@dataclass(frozen=True)
class FieldDetails:
    name: str
    type: Literal["text", "number", "money", "date", "link"] = "text"
    is_title: bool = False
    is_barcode: bool = False
    decimal_comma: bool = False
    day_first: bool = True


@dataclass
class Plan:
    """`notes` say which reading was taken. `doubts` are readings that someone at hand should confirm."""

    entries: list[Entry] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)
    classes: list[ClassDetails] = field(default_factory=list)
    fields: list[FieldDetails] = field(default_factory=list)
    description: str = ""
    annotation_files: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    doubts: list[ImportQuestion] = field(default_factory=list)

    def skip(self, path: str, reason: str) -> None:
        self.remarks.append(Remark(path, "skipped", reason))

    def fail(self, path: str, reason: str) -> None:
        self.remarks.append(Remark(path, "failed", reason))

    def use(self, file: SourceFile, purpose: str) -> None:
        self.remarks.append(Remark(file.path, "used", purpose))

    def use_annotations(self, file: SourceFile, kind: str) -> None:
        self.annotation_files[kind] += 1
        self.use(file, f"{kind}.")
