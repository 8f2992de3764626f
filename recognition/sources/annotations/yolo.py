"""YOLO: a text file for each image, with a class number and a box or outline on each line, in shares."""

import re
from collections.abc import Sequence

import yaml

from recognition.sources.files import SourceFile
from recognition.sources.lookup import ImageLookup
from recognition.sources.plan import SHARES, Plan, PlannedBox
from recognition.sources.tables import UnreadableLabels, read_text
from recognition.text import clean_text

NUMBER = r"-?\d*\.?\d+(?:[eE][+-]?\d{1,2})?"
LINE = re.compile(rf"\s*\d{{1,9}}(?:\.0+)?(?:[ \t]+(?>{NUMBER})){{4,}}\s*")

Names = dict[tuple[str, ...], dict[int, str]]
"""The names of the class numbers, by the folder of the file that lists them."""


def is_names_file(file: SourceFile) -> bool:
    return file.suffix in (".yaml", ".yml", ".names") or file.name.lower() in ("classes.txt", "labels.txt")


def read_names(file: SourceFile, encoding: str) -> dict[int, str]:
    text = read_text(file, encoding)
    if file.suffix not in (".yaml", ".yml"):
        return dict(enumerate(map(clean_text, text.strip().splitlines())))
    try:
        # This loader keeps every value as text, so a class called "no" or "007" stays so.
        document = yaml.load(text, yaml.BaseLoader)
        names = document.get("names", []) if isinstance(document, dict) else []
        pairs = (
            names.items() if isinstance(names, dict) else enumerate(names if isinstance(names, list) else [])
        )
        return {int(number): clean_text(name) for number, name in pairs}
    except (yaml.YAMLError, ValueError, TypeError, RecursionError) as error:
        raise UnreadableLabels("The list of class names is not valid YAML.") from error


def is_yolo(text: str) -> bool:
    return not text.strip() or bool(LINE.fullmatch(text.strip().splitlines()[0]))


def read_yolo(plan: Plan, file: SourceFile, text: str, lookup: ImageLookup, all_names: Names) -> None:
    entry = lookup.beside(file) or lookup.find(file.stem, file)
    names = _nearest(all_names, file.folders)
    boxes = []
    for number, line in enumerate(text.splitlines(), start=1):
        if not line.strip():
            continue
        if not LINE.fullmatch(line):
            raise UnreadableLabels(f"Line {number} is not a class number and a box.")
        class_number, *values = map(float, line.split())
        if names and int(class_number) not in names:
            raise UnreadableLabels(
                f"Line {number} has class {class_number:.0f}, which has no name in the list."
            )
        if max(values[:4]) > 1.5:
            raise UnreadableLabels(f"Line {number} is in pixels. YOLO boxes are shares of the image, 0 to 1.")
        boxes.append(
            PlannedBox(names.get(int(class_number), f"{class_number:.0f}"), _corners(values), SHARES)
        )
    entry.boxes += boxes
    plan.use_annotations(file, "YOLO annotations" if names else "YOLO annotations with no class names")


def _nearest(all_names: Names, folders: tuple[str, ...]) -> dict[int, str]:
    above = (all_names.get(folders[:depth]) for depth in range(len(folders), -1, -1))
    return next(filter(None, above), None) or next(iter(all_names.values()), {})


def _corners(values: Sequence[float]) -> tuple[float, float, float, float]:
    if len(values) >= 6 and len(values) % 2 == 0:
        return min(values[0::2]), min(values[1::2]), max(values[0::2]), max(values[1::2])
    x, y, width, height = values[:4]
    return x - width / 2, y - height / 2, x + width / 2, y + height / 2
