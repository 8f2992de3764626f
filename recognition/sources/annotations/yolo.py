"""Text files of boxes: YOLO's, one for each image, and those of its ports to Keras and to turned boxes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import yaml

from recognition.sources.annotations.annotated import Annotated, Point
from recognition.sources.files import SourceFile
from recognition.sources.plan import SHARES
from recognition.sources.tables import UnreadableLabels, read_text
from recognition.text import clean_text

NUMBER = r"(?>-?\d*\.?\d+(?:[eE][+-]?\d{1,2})?)"
LINE = re.compile(rf"\s*\d{{1,9}}(?:\.0+)?(?:[ \t]+{NUMBER}){{4,}}\s*")
KERAS_BOX = re.compile(rf" ({NUMBER}),({NUMBER}),({NUMBER}),({NUMBER}),(\d{{1,9}})(?= |$)")
DOTA_LINE = re.compile(rf"((?:{NUMBER} ){{8}})(\S.*?) \d")
NAMES_FILES = ("classes.txt", "_classes.txt", "labels.txt")


@dataclass(frozen=True)
class Legend:
    """The names of the class numbers."""

    names: dict[int, str]
    has_keypoints: bool = False

    def name(self, number: int, line: int) -> str:
        if self.names and number not in self.names:
            raise UnreadableLabels(f"Line {line} has class {number}, which has no name in the list.")
        return self.names.get(number, str(number))


Legends = dict[tuple[str, ...], Legend]
"""By the folder of the file that lists the names."""


def is_names_file(file: SourceFile) -> bool:
    return file.suffix in (".yaml", ".yml", ".names", ".labels") or file.name.lower() in NAMES_FILES


def read_legend(file: SourceFile, encoding: str) -> Legend:
    text = read_text(file, encoding)
    if file.suffix not in (".yaml", ".yml"):
        return Legend(dict(enumerate(map(clean_text, text.strip().splitlines()))))
    try:
        # This loader keeps every value as text, so a class called "no" or "007" stays so.
        document = yaml.load(text, yaml.BaseLoader)
        settings = document if isinstance(document, dict) else {}
        names = settings.get("names", [])
        pairs = (
            names.items() if isinstance(names, dict) else enumerate(names if isinstance(names, list) else [])
        )
        return Legend({int(number): clean_text(name) for number, name in pairs}, "kpt_shape" in settings)
    except (yaml.YAMLError, ValueError, TypeError, RecursionError) as error:
        raise UnreadableLabels("The list of class names is not valid YAML.") from error


def nearest(legends: Legends, folders: tuple[str, ...]) -> Legend:
    above = (legends.get(folders[:depth]) for depth in range(len(folders), -1, -1))
    return next(filter(None, above), None) or next(iter(legends.values()), Legend({}))


def is_yolo(text: str) -> bool:
    return not text.strip() or bool(LINE.fullmatch(text.strip().splitlines()[0]))


def read_yolo(text: str, legend: Legend) -> Iterator[Annotated]:
    image = Annotated("", SHARES)
    for number, line in enumerate(text.splitlines(), start=1):
        if not line.strip():
            continue
        if not LINE.fullmatch(line):
            raise UnreadableLabels(f"Line {number} is not a class number and a box.")
        class_number, *values = map(float, line.split())
        if max(values[:4]) > 1.5:
            raise UnreadableLabels(f"Line {number} is in pixels. YOLO boxes are shares of the image, 0 to 1.")
        image.outline(legend.name(int(class_number), number), _points(values, legend.has_keypoints))
    yield image


def is_keras(text: str) -> bool:
    return any(map(KERAS_BOX.search, text[:65536].splitlines()))


def read_keras(text: str, legend: Legend) -> Iterator[Annotated]:
    """A line for each image: its name, then x1,y1,x2,y2,class for each box."""
    for number, line in enumerate(map(str.strip, text.splitlines()), start=1):
        image = Annotated(KERAS_BOX.sub("", line))
        for *corners, class_number in KERAS_BOX.findall(line):
            x1, y1, x2, y2 = map(float, corners)
            image.outline(legend.name(int(class_number), number), [(x1, y1), (x2, y2)])
        if line:
            yield image


def is_dota(text: str) -> bool:
    return not is_yolo(text) and any(DOTA_LINE.fullmatch(line.strip()) for line in text[:1000].splitlines())


def read_dota(text: str) -> Iterator[Annotated]:
    """A line for each box: four corners in pixels, its class, and how hard it is to see."""
    image = Annotated("")
    for number, line in enumerate(map(str.strip, text.splitlines()), start=1):
        if found := DOTA_LINE.fullmatch(line):
            values = list(map(float, found[1].split()))
            image.outline(found[2], zip(values[0::2], values[1::2], strict=True))
        elif line and not line.startswith(("imagesource:", "gsd:")):
            raise UnreadableLabels(f"Line {number} is not four corners and a class.")
    yield image


def _points(values: Sequence[float], has_keypoints: bool) -> list[Point]:
    # A keypoint that can be seen ends in 2, which is no share of the image.
    has_keypoints |= len(values) % 3 == 1 and 2 in values[6::3]
    if len(values) >= 6 and len(values) % 2 == 0 and not has_keypoints:
        return list(zip(values[0::2], values[1::2], strict=True))
    x, y, width, height = values[:4]
    return [(x - width / 2, y - height / 2), (x + width / 2, y + height / 2)]
