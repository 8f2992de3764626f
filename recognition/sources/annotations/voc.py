"""Pascal VOC: an XML file for each image, whose pixels count from 1 and include both ends."""

import math
from xml.etree.ElementTree import Element, ParseError

from defusedxml.ElementTree import fromstring

from recognition.sources.files import SourceFile
from recognition.sources.lookup import ImageLookup
from recognition.sources.plan import Plan, PlannedBox
from recognition.sources.tables import UnreadableLabels
from recognition.text import clean_text


def is_voc(text: str) -> bool:
    return "<annotation" in text[:1000]


def read_voc(plan: Plan, file: SourceFile, text: str, lookup: ImageLookup) -> None:
    try:
        root = fromstring(text.lstrip())
    except (ParseError, ValueError) as error:
        raise UnreadableLabels(f"Not valid Pascal VOC: {error}.") from error
    # Files are often renamed in pairs, which leaves the name inside out of date.
    entry = lookup.beside(file) or lookup.find(root.findtext("filename") or file.stem, file)
    width, height = (_number(root, f"size/{side}", default="0") for side in ("width", "height"))
    boxes = []
    for item in root.iterfind("object"):
        label = clean_text(item.findtext("name") or "")
        if item.find("bndbox") is None:
            entry.state(label)
            continue
        x1, y1, x2, y2 = (_number(item, f"bndbox/{name}") for name in ("xmin", "ymin", "xmax", "ymax"))
        boxes.append(
            PlannedBox(label, (x1 - 1, y1 - 1, x2, y2), (width, height) if width and height else None)
        )
    entry.boxes += boxes
    plan.use_annotations(file, "Pascal VOC annotations")


def _number(element: Element, path: str, default: str = "") -> float:
    text = element.findtext(path) or default
    try:
        if math.isfinite(value := float(text)):
            return value
    except ValueError:
        pass
    raise UnreadableLabels(f"“{text}” at {path} is not a number.")
