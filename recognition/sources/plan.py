"""What an import is going to do with each file."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import BinaryIO, Literal

from recognition.pictures.decoding import stored_frame
from recognition.sources.files import SourceFile
from recognition.sources.options import Choice, ImportQuestion

SHARES = (1.0, 1.0)


@dataclass(frozen=True)
class PlannedBox:
    """`frame` is the width and height that the corners refer to; None means the upright image's own.

    `is_upright` says that the corners are on the upright picture, even if `frame` is the stored one.
    """

    label: str
    corners: tuple[float, float, float, float]
    frame: tuple[float, float] | None = None
    is_upright: bool = False

    @property
    def area(self) -> float:
        x1, y1, x2, y2 = self.corners
        return abs((x2 - x1) * (y2 - y1))

    def shares(self, size: tuple[int, int]) -> tuple[float, float, float, float] | None:
        """The corners as shares of an image of `size`, or None if the box cannot be placed on it."""
        width, height = self.frame or size
        if size[0] != size[1] and (height, width) == size:
            return None  # the photo was turned after it was labelled, and nothing says which way
        x1, x2 = sorted(min(1.0, max(0.0, x / width)) for x in self.corners[0::2])
        y1, y2 = sorted(min(1.0, max(0.0, y / height)) for y in self.corners[1::2])
        return (x1, y1, x2, y2) if x1 < x2 and y1 < y2 else None

    def turned(self, flip_x: bool, flip_y: bool) -> PlannedBox:
        """From the stored frame to an upright one that has its axes swapped, and is then flipped."""
        height, width = self.frame or SHARES
        if self.is_upright:
            return replace(self, frame=(width, height))
        y1, x1, y2, x2 = self.corners
        x1, x2 = (width - x2, width - x1) if flip_x else (x1, x2)
        y1, y2 = (height - y2, height - y1) if flip_y else (y1, y2)
        return PlannedBox(self.label, (x1, y1, x2, y2), (width, height))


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

    def placed_boxes(self, size: tuple[int, int]) -> list[tuple[str, tuple[float, float, float, float]]]:
        """The class and shares of each box that has a class, and fits an image of `size`."""
        return [(box.label, at) for box in self.boxes if box.label and (at := box.shares(size))]

    def turn_boxes(self, stream: BinaryIO) -> None:
        """Some tools ignore a photo's rotation, and draw on its pixels as stored. The frame tells."""
        if not any(box.frame and box.frame[0] != box.frame[1] for box in self.boxes):
            return
        stored, (swap, flip_x, flip_y) = stored_frame(stream)
        self.boxes = [
            box.turned(flip_x, flip_y) if swap and box.frame == stored else box for box in self.boxes
        ]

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
    # How many rows, regions, sheets or pages were not used.
    unused: Counter[str] = field(default_factory=Counter)
    # For each option that bears on these files: the value that was taken, and those that it could have.
    taken: dict[str, str] = field(default_factory=dict)
    choices: dict[str, dict[str, Choice]] = field(default_factory=dict)

    def offer(self, option: str, taken: str, choices: list[Choice]) -> None:
        self.taken.setdefault(option, taken)
        self.choices[option] = {choice.value: choice for choice in choices} | self.choices.get(option, {})

    def leave_out(self, path: str, reason: str, noun: str, count: int = 1) -> None:
        self.skip(path, reason)
        self.unused[noun] += count

    def fail_row(self, path: str, reason: str) -> None:
        self.fail(path, reason)
        self.unused["row"] += 1

    def skip(self, path: str, reason: str) -> None:
        self.remarks.append(Remark(path, "skipped", reason))

    def fail(self, path: str, reason: str) -> None:
        self.remarks.append(Remark(path, "failed", reason))

    def use(self, file: SourceFile, purpose: str) -> None:
        self.remarks.append(Remark(file.path, "used", purpose))

    def use_annotations(self, file: SourceFile, kind: str) -> None:
        self.annotation_files[kind] += 1
        self.use(file, f"{kind}.")
