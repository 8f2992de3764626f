"""Turns the recognizer's ids into the names and details that people read."""

from operator import itemgetter
from typing import Any

import numpy as np

from recognition.models import Collection
from recognition.searching.area import Part
from recognition.vision import Answer, Region

Json = dict[str, Any]

MESSAGES = {
    "blank": "The picture is blank, or has too little detail to recognize.",
    "tiny": "The picture is too small to recognize. Try a larger one.",
    "unconvincing": "Nothing in this collection is a convincing match.",
    "ambiguous": "The picture fits two or more classes about as well. They are the first guesses below.",
    "background": "The picture looks like background, with nothing of interest in it.",
}


def describe(collection: Collection, answer: Answer, part: Part) -> Json:
    """Anything deleted since the search began is left out."""
    images = _images(collection, answer)
    class_ids = {answer.match_class, *answer.candidates, *(each.id for each in answer.classes)}
    classes = _classes(collection, class_ids | {region.class_id for region in answer.regions})
    match, image = classes.get(answer.match_class), images.get(answer.match_image)
    reason = None if match or image else answer.reason or "unconvincing"
    return {
        "match": match["name"] if match else None,
        "matched": reason is None,
        "match_class_id": match["id"] if match else None,
        "match_image": {"id": image["id"], "name": image["name"]} if image else None,
        "confidence": _rounded(answer.confidence),
        "calibrated": answer.calibrated,
        "reason": reason,
        "message": MESSAGES[reason] if reason else "",
        "classes": [
            {**classes[pk], "score": _rounded(score)} for pk, score in answer.classes if pk in classes
        ],
        "candidates": [classes[pk]["name"] for pk in answer.candidates if pk in classes],
        "images": [
            {**images[pk], "score": _rounded(score), "inliers": int(answer.inliers.get(pk, 0))}
            for pk, score in answer.images
            if pk in images
        ],
        "regions": [_region(region, classes.get(region.class_id), part) for region in answer.regions],
        "stages": list(answer.seconds),
        "size": list(part.whole),
    }


def describe_maps(collection: Collection, answer: Answer, part: Part) -> Json:
    maps: Json = {"heat_map": None, "label_map": None}
    if answer.heat_map is not None:
        maps["heat_map"] = {"box": part.box, "cells": answer.heat_map.astype(float).round(2).tolist()}
    if answer.label_map is not None:
        cells = answer.label_map.cells
        shown = _classes(collection, set(np.unique(cells).tolist())).values()
        legend = [{"id": each["id"], "name": each["name"]} for each in sorted(shown, key=itemgetter("name"))]
        maps["label_map"] = {"box": part.box, "cells": cells.tolist(), "classes": legend}
    return maps


def _known(ids: set[int | None]) -> list[int]:
    return [pk for pk in ids if pk is not None]


def _classes(collection: Collection, ids: set[int | None]) -> dict[int | None, Json]:
    # Ordered by name, SQLite would read every class.
    rows = collection.classes.filter(pk__in=_known(ids)).order_by().values("id", "name", "notes", "link")
    return {row["id"]: dict(row) for row in rows}


def _images(collection: Collection, answer: Answer) -> dict[int | None, Json]:
    ids = {answer.match_image, *(each.id for each in answer.images)}
    columns = {"class": "image_class__name", "class_id": "image_class"}
    keys = ("id", "name", "class", "class_id", "width", "height", "extra")
    rows = collection.images.filter(pk__in=_known(ids)).values_list(*(columns.get(key, key) for key in keys))
    return {row[0]: dict(zip(keys, row, strict=True)) for row in rows}


def _region(region: Region, image_class: Json | None, part: Part) -> Json:
    return {
        "class": image_class["name"] if image_class else None,
        "class_id": image_class["id"] if image_class else None,
        "image_id": None if region.image_id is None else int(region.image_id),
        "score": _rounded(region.score),
        "box": part.pixels(region.box).ravel().tolist(),
        "polygon": part.pixels(region.polygon).tolist(),
    }


def _rounded(score: float) -> float:
    return round(float(score), 4)
