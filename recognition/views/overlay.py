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
    """`left` and `top` place the label, in percent of the photo."""

    label: str
    score: float
    hue: str
    points: str
    left: float
    top: float


@dataclass(frozen=True)
class Layer:
    """A PNG as a data URL, and the CSS that lays it over the searched area."""

    url: str
    placement: str


@dataclass(frozen=True)
class Overlay:
    outlines: list[Outline]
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


def _outline(region: FoundRegion, result: SearchResult, palette: Palette) -> Outline:
    names = {image.id: image.name for image in result.images}
    corners = np.clip(np.array(region.polygon) / result.size, 0, 1) * 100
    left, top = corners[corners.sum(axis=1).argmin()].round(2).tolist()
    return Outline(
        label=region.class_name or names.get(region.image_id or 0, "Match"),
        score=region.score,
        hue=palette[region.class_id or ("image", region.image_id)],
        points=" ".join(f"{x:.1f},{y:.1f}" for x, y in region.polygon),
        left=left,
        top=top,
    )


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
        outlines=[_outline(region, result, palette) for region in result.regions],
        heat_map=_heat_layer(heat_map, result.size) if heat_map else None,
        label_map=_label_layer(label_map, result.size, palette) if label_map else None,
        legend=[(entry.name, palette[entry.id]) for entry in label_map.classes] if label_map else [],
    )
