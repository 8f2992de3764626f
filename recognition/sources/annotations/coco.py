"""COCO: one JSON file of images, categories, and boxes given by corner, width and height."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import batched

from pydantic import BaseModel, FiniteFloat, JsonValue

from recognition.sources.annotations.annotated import Annotated, frame_of


class _Image(BaseModel):
    id: int | str
    file_name: str
    width: FiniteFloat | None = None
    height: FiniteFloat | None = None


class _Category(BaseModel):
    id: int | str
    name: str | int


class _Unread(BaseModel):
    """An object of which it matters only that it is there."""


class _Annotation(BaseModel):
    image_id: int | str
    category_id: int | str
    bbox: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat] | tuple[()] | None = None
    segmentation: list[list[FiniteFloat]] | list[FiniteFloat] | _Unread | None = None
    attributes: _Unread | list[JsonValue] | None = None
    iscrowd: bool | None = False


class _Dataset(BaseModel):
    info: JsonValue = None
    images: list[_Image]
    categories: list[_Category]
    annotations: list[_Annotation]


def is_coco(text: str) -> bool:
    return all(f'"{key}"' in text for key in ("images", "categories", "annotations"))


def read_coco(text: str) -> Iterable[Annotated]:
    dataset = _Dataset.model_validate_json(text)
    names = {str(category.id): str(category.name) for category in dataset.categories}
    images = {
        str(each.id): Annotated(each.file_name, frame_of(each.width, each.height)) for each in dataset.images
    }
    singles = {(each.image_id, each.category_id) for each in dataset.annotations if not each.iscrowd}
    for annotation in dataset.annotations:
        key = str(annotation.image_id)
        image = images.get(key) or images.setdefault(key, Annotated(f"image number {key}"))
        if not (label := names.get(str(annotation.category_id))):
            image.left_out[f"There is no category {annotation.category_id}."] += 1
        elif _is_crowd(annotation, (annotation.image_id, annotation.category_id) in singles):
            image.left_out["A crowd is not one thing."] += 1
        else:
            _add(image, label, annotation)
    if isinstance(dataset.info, dict) and dataset.info.get("contributor") == "Label Studio":
        # It states the size of the pixels as stored, and draws on the picture as a browser shows it.
        for image in images.values():
            image.boxes = [replace(box, is_upright=True) for box in image.boxes]
    return images.values()


def _is_crowd(annotation: _Annotation, has_singles: bool) -> bool:
    """CVAT and Datumaro mark every mask as a crowd. A true one is what was left after outlining some."""
    is_mask = isinstance(annotation.segmentation, _Unread)
    return bool(annotation.iscrowd) and (not is_mask or (has_singles and annotation.attributes is None))


def _add(image: Annotated, label: str, annotation: _Annotation) -> None:
    if annotation.bbox and any(annotation.bbox):
        x, y, width, height = annotation.bbox
        image.outline(label, [(x, y), (x + width, y + height)])
    elif isinstance(parts := annotation.segmentation, list) and parts:
        values = [value for part in parts for value in (part if isinstance(part, list) else [part])]
        image.outline(label, ((x, y) for x, y in batched(values, 2, strict=True)))
    elif parts:
        image.left_out["The mask has no box."] += 1
    else:
        image.classes.append(label)
