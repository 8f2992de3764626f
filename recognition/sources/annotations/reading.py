"""Tells which tool wrote a file, and gives what it says to the plan's images."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from xml.etree.ElementTree import ParseError

from pydantic import ValidationError

from recognition.sources.annotations import coco, createml, cvat, label_studio, labelme, via, voc, yolo
from recognition.sources.annotations.annotated import Annotated, first_error
from recognition.sources.files import SourceFile
from recognition.sources.layout import TEST, is_split_name
from recognition.sources.lookup import ImageLookup, NotFound
from recognition.sources.plan import Entry, Plan
from recognition.sources.tables import LabelTable, UnreadableLabels
from recognition.text import clean_text, counted


@dataclass(frozen=True)
class Format[Content]:
    """A file that is `beside` its image has the same name, which counts for more than the name inside."""

    name: str
    matches: Callable[[Content], bool]
    read: Callable[[Content], Iterable[Annotated]]
    beside: bool = False


JSON_FORMATS = [
    Format("LabelMe annotations", labelme.is_labelme, labelme.read_labelme, beside=True),
    Format("Label Studio annotations", label_studio.is_label_studio, label_studio.read_label_studio),
    Format("COCO annotations", coco.is_coco, coco.read_coco),
    Format("VIA annotations", via.is_via, via.read_via),
    Format("Create ML annotations", createml.is_createml, createml.read_createml),
]
XML_FORMATS = [
    Format("CVAT annotations", cvat.is_cvat, cvat.read_cvat),
    Format("LabelMe annotations", voc.is_labelme, voc.read_voc, beside=True),
    Format("Pascal VOC annotations", voc.is_voc, voc.read_voc, beside=True),
]
TABLE_FORMATS = [
    Format("VIA annotations", via.is_via_table, via.read_via_table),
    Format(
        "Label Studio annotations", label_studio.is_label_studio_table, label_studio.read_label_studio_table
    ),
]


def format_of(file: SourceFile, text: str, legends: yolo.Legends) -> Format[str] | None:
    legend = yolo.nearest(legends, file.folders)
    name = "YOLO annotations" if legend.names else "YOLO annotations with no class names"
    text_formats = [
        Format(name, yolo.is_yolo, partial(yolo.read_yolo, legend=legend), beside=True),
        Format("DOTA annotations", yolo.is_dota, yolo.read_dota, beside=True),
        Format(name, yolo.is_keras, partial(yolo.read_keras, legend=legend)),
    ]
    formats = {".json": JSON_FORMATS, ".xml": XML_FORMATS, ".txt": text_formats}.get(file.suffix, [])
    return next((each for each in formats if each.matches(text)), None)


def table_format(table: LabelTable) -> Format[LabelTable] | None:
    return next((each for each in TABLE_FORMATS if each.matches(table)), None)


def read_annotations[Content](
    plan: Plan, file: SourceFile, kind: Format[Content], content: Content, lookup: ImageLookup
) -> None:
    with _explaining_faults(kind.name):
        images = list(kind.read(content))
    for image in images:
        if kind.beside:
            apply(plan, file, image, lookup.beside(file) or lookup.find(image.reference or file.stem, file))
            continue
        try:
            apply(plan, file, image, lookup.find(image.reference, file, split=image.split))
        except NotFound as error:
            regions = len(image.boxes) + image.left_out.total()
            plan.leave_out(f"{file.path}, {image.reference}", str(error), "region", regions)
    plan.use_annotations(file, kind.name)


def apply(plan: Plan, file: SourceFile, image: Annotated, entry: Entry) -> None:
    for label in image.classes:
        entry.state(clean_text(label))
    entry.boxes += image.boxes
    entry.extra |= {clean_text(name): clean_text(text) for name, text in image.details.items()}
    if is_split_name(image.split):
        entry.test = bool(TEST.fullmatch(image.split))
    for reason, count in image.left_out.items():
        why = f"Left out {counted(count, 'region')}. {reason}"
        plan.leave_out(f"{file.path}, {entry.name}", why, "region", count)


@contextmanager
def _explaining_faults(name: str) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        raise UnreadableLabels(f"Not valid {name}: {first_error(error)}.") from error
    except (ParseError, ValueError, TypeError, RecursionError) as error:
        raise UnreadableLabels(f"Not valid {name}: {error}.") from error
