"""Turns a search's result into what is drawn over its photo."""

import base64
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import ImageColor

from recognition.models.results import FoundRegion, HeatMap, LabelMap, SearchResult

# Bright enough to stand out on a photo, and to carry dark text.
HUES = ["#4ade9b", "#ffc53d", "#62b6ff", "#ff8ac4", "#ff9457", "#b9a2ff", "#5eeaf0", "#d3ee5a"]
MAP_OPACITY = 0.7


@dataclass(frozen=True)
class Outline:
    """`area` is its box in fractions of the photo, and `closeup` the CSS that shows just that."""

    score: float
    points: str
    area: list[float]
    closeup: str


@dataclass(frozen=True)
class Group:
    """The outlines of one class. `key` stands for it where its name does not fit."""

    key: str
    label: str
    hue: str
    outlines: list[Outline]


@dataclass(frozen=True)
class Layer:
    """A PNG as a data URL, and the CSS that lays it over the searched area."""

    url: str
    placement: str


@dataclass(frozen=True)
class Overlay:
    groups: list[Group]
    heat_map: Layer | None
    label_map: Layer | None
    legend: list[tuple[str, str]]


class Palette(dict[object, str]):
    """Gives each key the next hue, so that a class keeps its colour from layer to layer."""

    def __missing__(self, key: object) -> str:
        count = len(self)
        self[key] = (
            HUES[count] if count < len(HUES) else f"hsl({count * 137 % 360}, 80%, {60 + count % 3 * 10}%)"
        )
        return self[key]


def key_of(place: int) -> str:
    """A to Z, then AA, as a spreadsheet's columns. A number would be read as a count."""
    rest, last = divmod(place, 26)
    return (key_of(rest - 1) if rest else "") + chr(ord("A") + last)


def _outline(region: FoundRegion, size: tuple[int, int]) -> Outline:
    x1, y1, x2, y2 = region.box
    side = max(x2 - x1, y2 - y1, 1)
    left, top = (side - x1 - x2) / 2 / side, (side - y1 - y2) / 2 / side
    return Outline(
        score=region.score,
        points=" ".join(f"{x:.1f},{y:.1f}" for x, y in region.polygon),
        area=region.area(size),
        closeup=f"left: {left:.1%}; top: {top:.1%}; width: {size[0] / side:.1%}",
    )


def _groups(result: SearchResult, palette: Palette) -> list[Group]:
    return [
        Group(
            key=key_of(place),
            label=count.title or count.name,
            hue=palette[count.class_id or ("image", count.image_id)],
            outlines=[_outline(result.regions[each], result.size) for each in count.regions],
        )
        for place, count in enumerate(result.counts)
    ]


def _layer(bgra: np.ndarray, box: list[float], size: tuple[int, int]) -> Layer:
    x1, y1, x2, y2 = np.divide(box, size * 2) * 100
    png = cv2.imencode(".png", bgra.astype(np.uint8))[1].tobytes()
    return Layer(
        url=f"data:image/png;base64,{base64.b64encode(png).decode()}",
        placement=f"left: {x1:.2f}%; top: {y1:.2f}%; width: {x2 - x1:.2f}%; height: {y2 - y1:.2f}%",
    )


def _heat_layer(heat_map: HeatMap, size: tuple[int, int]) -> Layer:
    heat = (np.clip(heat_map.cells, 0, 1) * 255).astype(np.uint8)
    colours = cv2.applyColorMap(heat, cv2.COLORMAP_INFERNO)
    return _layer(np.dstack([colours, np.full(heat.shape, 255 * MAP_OPACITY)]), heat_map.box, size)


def _label_layer(label_map: LabelMap, size: tuple[int, int], palette: Palette) -> Layer:
    cells = np.array(label_map.cells)
    bgra = np.zeros((*cells.shape, 4))
    for entry in label_map.classes:
        bgra[cells == entry.id] = (*ImageColor.getrgb(palette[entry.id])[::-1], 255 * MAP_OPACITY)
    return _layer(bgra, label_map.box, size)


def overlay_of(result: SearchResult) -> Overlay:
    palette = Palette()
    heat_map, label_map = result.heat_map, result.label_map
    return Overlay(
        groups=_groups(result, palette),
        heat_map=_heat_layer(heat_map, result.size) if heat_map else None,
        label_map=_label_layer(label_map, result.size, palette) if label_map else None,
        legend=[(entry.title, palette[entry.id]) for entry in label_map.classes] if label_map else [],
    )
