"""The list inside an exported collection, which holds all that the image files themselves do not."""

from dataclasses import replace
from typing import Literal

from pydantic import BaseModel, FiniteFloat, ValidationError

from recognition.sources.annotations.annotated import first_error
from recognition.sources.files import SourceFile
from recognition.sources.layout import UNSORTED
from recognition.sources.options import ImportRefused
from recognition.sources.plan import SHARES, ClassDetails, Entry, FieldDetails, Plan, PlannedBox
from recognition.sources.tables import read_text
from recognition.text import clean_text

MANIFEST_NAME = "treesight.json"


class ListedBox(BaseModel):
    label: str
    corners: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]


class ListedImage(BaseModel):
    path: str
    name: str
    label: str = ""
    group: str = ""
    test: bool = False
    unconfirmed: bool = False
    boxes: list[ListedBox] = []
    extra: dict[str, str] = {}


class Manifest(BaseModel):
    format: Literal[1]
    description: str = ""
    classes: list[ClassDetails]
    fields: list[FieldDetails] = []
    images: list[ListedImage]


def read_manifest(plan: Plan, file: SourceFile) -> None:
    try:
        manifest = Manifest.model_validate_json(read_text(file))
    except ValidationError as error:
        raise ImportRefused(
            f"{file.path} is damaged, or from a later release: {first_error(error)}."
        ) from error
    entries = {entry.file.path: entry for entry in plan.entries}
    folders: dict[str, str] = {}
    for image in manifest.images:
        path = "/".join((*file.folders, image.path))
        folders["/".join((*file.folders, image.path.rpartition("/")[0]))] = clean_text(image.label)
        if not (entry := entries.pop(path, None)):
            plan.fail(path, f"{MANIFEST_NAME} lists this image, but it is missing.")
            continue
        entry.name, entry.label, entry.group = map(clean_text, (image.name, image.label, image.group))
        entry.test, entry.unconfirmed = image.test, image.unconfirmed
        entry.extra = _cleaned(image.extra)
        entry.boxes = [PlannedBox(clean_text(box.label), box.corners, SHARES) for box in image.boxes]
    for entry in entries.values():
        _place_added(entry, file, folders)
    plan.description = clean_text(manifest.description)
    plan.classes += [
        ClassDetails(
            clean_text(each.name),
            clean_text(each.notes),
            clean_text(each.link),
            each.background,
            _cleaned(each.extra),
            each.cover and "/".join((*file.folders, each.cover)),
        )
        for each in manifest.classes
    ]
    plan.fields += [replace(each, name=name) for each in manifest.fields if (name := clean_text(each.name))]
    plan.use(file, "The list of an exported collection.")
    plan.notes.append("Read as an exported collection.")


def _place_added(entry: Entry, manifest: SourceFile, classes: dict[str, str]) -> None:
    """For a photo that was put into the unzipped export. A folder's name may be its class's made safe."""
    depth = len(manifest.folders)
    if entry.file.folders[:depth] != manifest.folders or not (inside := entry.file.folders[depth:]):
        return
    has_role = inside[0] in ("train", "test")
    entry.test, name = inside[0] == "test", "".join(inside[has_role : has_role + 1])
    folder = "/".join(entry.file.folders[: depth + has_role + 1])
    entry.label = classes.get(folder, "" if UNSORTED.fullmatch(name) else name)


def _cleaned(cells: dict[str, str]) -> dict[str, str]:
    return {clean_text(column): clean_text(text) for column, text in cells.items()}
