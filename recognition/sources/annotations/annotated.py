"""What any labelling tool says of one image. Each format's reader gives these, and knows nothing else."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from pydantic import ValidationError

from recognition.sources.plan import PlannedBox
from recognition.sources.tables import UnreadableLabels
from recognition.text import clean_text

Point = tuple[float, float]
NO_AREA = "Points and lines enclose nothing."


@dataclass
class Annotated:
    """`reference` is the tool's name for the image. `left_out` counts the regions with no box, by reason."""

    reference: str
    frame: tuple[float, float] | None = None
    split: str = ""
    classes: list[str] = field(default_factory=list)
    boxes: list[PlannedBox] = field(default_factory=list)
    details: dict[str, str] = field(default_factory=dict)
    left_out: Counter[str] = field(default_factory=Counter)

    def outline(self, label: str, points: Iterable[Point]) -> None:
        """Adds the box around the points."""
        xs, ys = list(zip(*points, strict=True)) or ((0,), (0,))
        if min(xs) < max(xs) and min(ys) < max(ys):
            self.boxes.append(PlannedBox(clean_text(label), (min(xs), min(ys), max(xs), max(ys)), self.frame))
        else:
            self.left_out[NO_AREA] += 1


def frame_of(width: float | None, height: float | None) -> tuple[float, float] | None:
    return (width, height) if width and height and min(width, height) > 0 else None


def rectangle(start: Point, end: Point, degrees: float = 0, pivot: Point | None = None) -> list[Point]:
    """Its corners, once turned clockwise about `pivot`, or else about its centre."""
    if not degrees:
        return [start, end]
    (x1, y1), (x2, y2) = start, end
    centre = complex(*pivot) if pivot else complex(x1 + x2, y1 + y2) / 2
    turn = complex(math.cos(math.radians(degrees)), math.sin(math.radians(degrees)))
    turned = (centre + (complex(x, y) - centre) * turn for x in (x1, x2) for y in (y1, y2))
    return [(corner.real, corner.imag) for corner in turned]


def ellipse(centre: Point, radius_x: float, radius_y: float, degrees: float = 0) -> list[Point]:
    """Two corners of the box around it."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    across, down = math.hypot(radius_x * cos, radius_y * sin), math.hypot(radius_x * sin, radius_y * cos)
    return [(centre[0] - across, centre[1] - down), (centre[0] + across, centre[1] + down)]


def number(text: str | None, place: str) -> float:
    try:
        if math.isfinite(value := float(text or "")):
            return value
    except ValueError:
        pass
    raise UnreadableLabels(f"“{text or ''}” at {place} is not a number.")


def number_at(element: Element, path: str, default: str = "") -> float:
    return number((element.findtext(path) or "").strip() or default, path)


def first_error(error: ValidationError) -> str:
    fault = error.errors()[0]
    return " at ".join(filter(None, [fault["msg"], ".".join(map(str, fault["loc"][:3]))]))
