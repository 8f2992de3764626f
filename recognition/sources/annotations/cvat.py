"""CVAT's own XML, for images and for the frames of a video. Shapes are in pixels, and turn clockwise."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from defusedxml.ElementTree import fromstring

from recognition.sources.annotations.annotated import (
    NO_AREA,
    Annotated,
    Point,
    ellipse,
    frame_of,
    number,
    number_at,
    rectangle,
)


def is_cvat(text: str) -> bool:
    return bool(re.search(r"<annotations[\s>]", text[:1000]))


def read_cvat(text: str) -> Iterator[Annotated]:
    root = fromstring(text.lstrip())
    for element in root.iterfind("image"):
        size = (number(element.get(side) or "0", side) for side in ("width", "height"))
        image = Annotated(element.get("name", ""), frame_of(*size), element.get("subset", ""))
        for shape in element:
            _add(image, shape.get("label", ""), shape)
        yield image
    frame = frame_of(*(number_at(root, f"meta//original_size/{side}", "0") for side in ("width", "height")))
    frames: dict[str, Annotated] = {}
    for track in root.iterfind("track"):
        for shape in track:
            if shape.get("outside") != "1":  # marks the frame at which the object has gone
                name = f"frame_{number(shape.get('frame'), 'frame'):06.0f}"
                _add(frames.setdefault(name, Annotated(name, frame)), track.get("label", ""), shape)
    yield from frames.values()


def _add(image: Annotated, label: str, shape: Element) -> None:
    if shape.tag == "tag":
        image.classes.append(label)
    elif points := _points(shape):
        image.outline(label, points)
    else:
        image.left_out[NO_AREA] += 1


def _points(shape: Element) -> list[Point]:
    def at(name: str) -> float:
        return number(shape.get(name), f"{shape.tag} {name}")

    degrees = at("rotation") if shape.get("rotation") else 0
    match shape.tag:
        case "box":
            return rectangle((at("xtl"), at("ytl")), (at("xbr"), at("ybr")), degrees)
        case "ellipse":
            return ellipse((at("cx"), at("cy")), at("rx"), at("ry"), degrees)
        case "mask":
            return [(at("left"), at("top")), (at("left") + at("width"), at("top") + at("height"))]
        case "polygon":
            pairs = (pair.partition(",") for pair in shape.get("points", "").split(";"))
            return [(number(x, "polygon points"), number(y, "polygon points")) for x, _, y in pairs]
        case "cuboid":
            corners = [corner + face for corner in ("tl", "bl", "tr", "br") for face in "12"]
            return [(at("x" + corner), at("y" + corner)) for corner in corners]
    return []
