"""VGG Image Annotator 1 and 2: a project, or its annotations as JSON or CSV. Users name the attributes."""

import json
import math
from collections.abc import Iterable, Iterator

from pydantic import BaseModel, FiniteFloat, JsonValue, TypeAdapter

from recognition.sources.annotations.annotated import NO_AREA, Annotated, ellipse
from recognition.sources.tables import LabelTable, with_role

Attributes = dict[str, JsonValue]


class _Shape(BaseModel):
    name: str = ""
    x: FiniteFloat = 0
    y: FiniteFloat = 0
    width: FiniteFloat = 0
    height: FiniteFloat = 0
    cx: FiniteFloat = 0
    cy: FiniteFloat = 0
    r: FiniteFloat = 0
    rx: FiniteFloat = 0
    ry: FiniteFloat = 0
    theta: FiniteFloat = 0
    all_points_x: list[FiniteFloat] = []
    all_points_y: list[FiniteFloat] = []


class _Region(BaseModel):
    shape_attributes: _Shape
    region_attributes: Attributes = {}


class _Image(BaseModel):
    filename: str
    regions: list[_Region] | dict[str, _Region] = []
    file_attributes: Attributes = {}


def is_via(text: str) -> bool:
    return all(f'"{key}"' in text for key in ("filename", "regions")) and '_attributes"' in text


def is_via_table(table: LabelTable) -> bool:
    return bool(table.column("via_shape") and table.column("file"))


def read_via(text: str) -> Iterable[Annotated]:
    document = json.loads(text)
    if isinstance(document, dict):
        document = document.get("_via_img_metadata", document)
    images = list(document.values()) if isinstance(document, dict) else document
    return map(_annotated, TypeAdapter(list[_Image]).validate_python(images))


def read_via_table(table: LabelTable) -> Iterator[Annotated]:
    columns = [table.column(role) for role in ("via_shape", "via_region", "via_file")]
    for row in table.rows:
        shape, region, file = (json.loads(row[column] or "{}") for column in columns)
        regions = [_Region(shape_attributes=shape, region_attributes=region)] if shape else []
        yield _annotated(_Image(filename=row[table.column("file")], regions=regions, file_attributes=file))


def _annotated(listed: _Image) -> Annotated:
    image = Annotated(listed.filename, details=_texts(listed.file_attributes))
    if name := with_role(image.details, "class", "kind"):
        image.classes.append(image.details.pop(name))
    for region in listed.regions.values() if isinstance(listed.regions, dict) else listed.regions:
        texts, at = _texts(region.region_attributes), region.shape_attributes
        label = texts.get(with_role(texts, "class", "kind", "title") or next(iter(texts), ""), "")
        if at.name == "rect":
            image.outline(label, [(at.x, at.y), (at.x + at.width, at.y + at.height)])
        elif at.name in ("circle", "ellipse"):
            image.outline(
                label, ellipse((at.cx, at.cy), at.r or at.rx, at.r or at.ry, math.degrees(at.theta))
            )
        elif at.name == "polygon":
            image.outline(label, zip(at.all_points_x, at.all_points_y, strict=True))
        else:
            image.left_out[NO_AREA] += 1
    return image


def _texts(attributes: Attributes) -> dict[str, str]:
    """A checkbox attribute is an object of the options that were ticked."""
    texts = {
        name: ", ".join(filter(value.get, value)) if isinstance(value, dict) else str(value).strip()
        for name, value in attributes.items()
        if value is not None
    }
    return {name: text for name, text in texts.items() if text}
