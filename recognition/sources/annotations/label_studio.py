"""Label Studio's JSON, JSON-MIN and CSV. Regions are in percent of the picture as a browser shows it."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from pydantic import BaseModel, ConfigDict, FiniteFloat, JsonValue, TypeAdapter

from recognition.sources.annotations.annotated import NO_AREA, Annotated, Point, ellipse, rectangle
from recognition.sources.files import has_image_suffix, path_in_address
from recognition.sources.tables import LabelTable, with_role

PERCENT = (100.0, 100.0)


class _Value(BaseModel):
    """A region or a choice. Its classes are under a key such as `rectanglelabels`."""

    model_config = ConfigDict(extra="allow")

    x: FiniteFloat = 0
    y: FiniteFloat = 0
    width: FiniteFloat = 0
    height: FiniteFloat = 0
    radiusX: FiniteFloat = 0
    radiusY: FiniteFloat = 0
    rotation: FiniteFloat = 0
    points: list[tuple[FiniteFloat, FiniteFloat]] = []
    original_width: FiniteFloat | None = None
    original_height: FiniteFloat | None = None
    choices: list[str] = []
    taxonomy: list[list[str]] = []


class _Result(BaseModel):
    id: str | int | None = None
    value: dict[str, Any] = {}
    original_width: FiniteFloat | None = None
    original_height: FiniteFloat | None = None


class _Annotation(BaseModel):
    result: list[_Result] = []
    was_cancelled: bool = False
    ground_truth: bool = False


class _Task(BaseModel):
    data: dict[str, JsonValue]
    annotations: list[_Annotation] = []
    completions: list[_Annotation] = []
    predictions: list[JsonValue] = []


def is_label_studio(text: str) -> bool:
    is_full = '"data"' in text and '"result"' in text
    return text.lstrip().startswith("[") and (is_full or '"annotation_id"' in text)


def is_label_studio_table(table: LabelTable) -> bool:
    """One of choices alone is an ordinary table."""
    cells = (cell for row in table.rows for cell in row.cells)
    return any(cell.startswith("[{") and '"original_width"' in cell for cell in cells)


def read_label_studio(text: str) -> Iterator[Annotated]:
    for task in TypeAdapter(list[dict[str, Any]]).validate_json(text):
        yield (
            _from_task(_Task.model_validate(task))
            if isinstance(task.get("data"), dict)
            else _from_cells(task)
        )


def read_label_studio_table(table: LabelTable) -> Iterator[Annotated]:
    for row in table.rows:
        cells = {column: row[column] for column in table.columns}
        yield _from_cells(
            {
                name: json.loads(cell) if cell.startswith(("[{", '{"')) else cell
                for name, cell in cells.items()
            }
        )


def _image_in(cells: Mapping[str, Any]) -> Annotated:
    texts = [cell for cell in cells.values() if isinstance(cell, str)]
    named = next((text for text in texts if has_image_suffix(path_in_address(text))), "")
    return Annotated(named or str(cells.get("image", "")), PERCENT)


def _from_task(task: _Task) -> Annotated:
    image = _image_in(task.data)
    done = [each for each in task.annotations or task.completions if not each.was_cancelled]
    if not done:
        if task.predictions:
            image.left_out["Nobody has accepted this prediction."] += len(task.predictions)
        return image
    *others, taken = sorted(done, key=lambda each: each.ground_truth)
    if count := sum(len(each.result) for each in others):
        image.left_out["Of several annotations, only the ground truth or the last is used."] += count
    # A region's shape and its labels may be separate results, with one id.
    regions: dict[object, dict[str, Any]] = defaultdict(dict)
    for position, result in enumerate(taken.result):
        if result.value:
            size = {"original_width": result.original_width, "original_height": result.original_height}
            regions[result.id or (position,)] |= result.value | size
    _add(image, regions.values())
    return image


def _from_cells(cells: Mapping[str, Any]) -> Annotated:
    image = _image_in(cells)
    texts = {name: cell for name, cell in cells.items() if isinstance(cell, str) and cell}
    if name := with_role(texts, "class", "kind"):
        image.classes.append(texts[name])
    for cell in cells.values():
        _add(image, (each for each in (cell if isinstance(cell, list) else [cell]) if isinstance(each, dict)))
    return image


def _add(image: Annotated, values: Iterable[dict[str, Any]]) -> None:
    for given in values:
        value = _Value.model_validate(given)
        chosen = value.choices + [name for path in value.taxonomy for name in path[-1:]]
        labels = [str(name) for key, names in given.items() if key.endswith("labels") for name in names]
        if points := _points(value):
            image.outline(next(iter(labels + chosen), ""), points)
        elif "rle" in given:
            image.left_out["Brush strokes are not read. Draw rectangles or polygons."] += 1
        elif labels or "x" in given:
            image.left_out[NO_AREA] += 1
        else:
            image.classes += chosen


def _points(value: _Value) -> list[Point]:
    # A turn keeps its angles only where a step across is as long as a step down.
    aspect = (value.original_width or 1) / (value.original_height or 1)
    x, y = value.x * aspect, value.y
    if value.radiusX:
        points = ellipse((x, y), value.radiusX * aspect, value.radiusY, value.rotation)
    elif value.height:
        points = rectangle((x, y), (x + value.width * aspect, y + value.height), value.rotation, pivot=(x, y))
    else:
        return value.points
    return [(x / aspect, y) for x, y in points]
