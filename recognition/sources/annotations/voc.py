"""An XML file for each image: Pascal VOC, and LabelMe, from which VOC took its layout."""

import re
from collections.abc import Iterator

from defusedxml.ElementTree import fromstring

from recognition.sources.annotations.annotated import Annotated, frame_of, number_at

CORNERS = ("xmin", "ymin", "xmax", "ymax")


def is_voc(text: str) -> bool:
    return bool(re.search(r"<annotation[\s>/]", text[:1000]))


def is_labelme(text: str) -> bool:
    return is_voc(text) and "<bndbox" not in text and bool(re.search("<(imagesize|pt|segm)>", text))


def read_voc(text: str) -> Iterator[Annotated]:
    root = fromstring(text.lstrip())
    sizes = (
        ("size/width", "size/height")
        if root.find("imagesize") is None
        else ("imagesize/ncols", "imagesize/nrows")
    )
    image = Annotated(
        (root.findtext("filename") or "").strip(), frame_of(*(number_at(root, side, "0") for side in sizes))
    )
    for item in root.iterfind("object"):
        label = item.findtext("name") or ""
        if (item.findtext("deleted") or "").strip() == "1":
            image.left_out["It was deleted in the labelling tool."] += 1
        elif item.find("bndbox") is not None:
            # VOC's pixels count from 1, and include both ends.
            x1, y1, x2, y2 = (number_at(item, f"bndbox/{name}") for name in CORNERS)
            image.outline(label, [(x1 - 1, y1 - 1), (x2, y2)])
        elif item.find("segm/box") is not None:
            x1, y1, x2, y2 = (number_at(item, f"segm/box/{name}") for name in CORNERS)
            image.outline(label, [(x1, y1), (x2, y2)])
        elif item.find("polygon") is not None:
            image.outline(
                label, [(number_at(pt, "x"), number_at(pt, "y")) for pt in item.iterfind("polygon/pt")]
            )
        else:
            image.classes.append(label)
    yield image
