"""LabelMe's JSON file for each image, which AnyLabeling writes too."""

import math
from collections.abc import Iterator

from pydantic import BaseModel, Field, FiniteFloat

from recognition.sources.annotations.annotated import NO_AREA, Annotated, ellipse, frame_of


class _Shape(BaseModel):
    label: str
    points: list[tuple[FiniteFloat, FiniteFloat]]
    shape_type: str | None = None


class _File(BaseModel):
    shapes: list[_Shape]
    flags: dict[str, bool] | None = None
    path: str = Field(alias="imagePath")
    width: FiniteFloat | None = Field(None, alias="imageWidth")
    height: FiniteFloat | None = Field(None, alias="imageHeight")


def is_labelme(text: str) -> bool:
    return '"shapes"' in text and '"imagePath"' in text


def read_labelme(text: str) -> Iterator[Annotated]:
    file = _File.model_validate_json(text)
    image = Annotated(file.path, frame_of(file.width, file.height))
    image.classes = [name for name, is_set in (file.flags or {}).items() if is_set and name != "__ignore__"]
    for shape in file.shapes:
        if shape.label in ("__ignore__", "_background_"):
            image.left_out["It marks a part to ignore."] += 1
        elif shape.shape_type in ("point", "points", "line", "linestrip"):
            image.left_out[NO_AREA] += 1
        elif shape.shape_type == "circle":
            centre, edge = shape.points
            image.outline(shape.label, ellipse(centre, radius := math.dist(centre, edge), radius))
        else:
            image.outline(shape.label, shape.points)
    yield image
