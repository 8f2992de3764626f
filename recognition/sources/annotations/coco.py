"""COCO: one JSON file of images, categories, and boxes given by corner, width and height."""

from pydantic import BaseModel, FiniteFloat, ValidationError

from recognition.sources.files import SourceFile
from recognition.sources.lookup import ImageLookup, NotFound
from recognition.sources.plan import Entry, Plan, PlannedBox
from recognition.sources.tables import UnreadableLabels
from recognition.text import clean_text


class _Image(BaseModel):
    id: int | str
    file_name: str
    width: FiniteFloat | None = None
    height: FiniteFloat | None = None


class _Category(BaseModel):
    id: int | str
    name: str | int


class _Annotation(BaseModel):
    image_id: int | str
    category_id: int | str
    bbox: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat] | tuple[()] | None = None
    iscrowd: bool = False


class _Dataset(BaseModel):
    images: list[_Image]
    categories: list[_Category]
    annotations: list[_Annotation]


def is_coco(text: str) -> bool:
    return all(f'"{key}"' in text for key in ("images", "categories", "annotations"))


def read_coco(plan: Plan, file: SourceFile, text: str, lookup: ImageLookup) -> None:
    try:
        dataset = _Dataset.model_validate_json(text)
    except ValidationError as error:
        raise UnreadableLabels(f"Not valid COCO: {first_error(error)}.") from error
    names = {str(category.id): clean_text(str(category.name)) for category in dataset.categories}
    found: dict[str, tuple[Entry, _Image]] = {}
    for image in dataset.images:
        try:
            found[str(image.id)] = lookup.find(image.file_name, file), image
        except NotFound as error:
            plan.skip(f"{file.path}, image {image.id}", str(error))
    for annotation in dataset.annotations:
        if str(annotation.image_id) not in found:
            continue
        entry, image = found[str(annotation.image_id)]
        if not (label := names.get(str(annotation.category_id))):
            plan.fail(f"{file.path}, image {image.id}", f"There is no category {annotation.category_id}.")
        elif not annotation.bbox:
            entry.state(label)
        elif not annotation.iscrowd:
            x, y, width, height = annotation.bbox
            frame = (image.width, image.height) if image.width and image.height else None
            entry.boxes.append(PlannedBox(label, (x, y, x + width, y + height), frame))
    plan.use_annotations(file, "COCO annotations")


def first_error(error: ValidationError) -> str:
    fault = error.errors()[0]
    return " at ".join(filter(None, [fault["msg"], ".".join(map(str, fault["loc"][:3]))]))
