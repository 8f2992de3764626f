"""Builds a `SearchResult` from the recognizer's ids, and brings a stored one up to date."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from django.db.models import F

from recognition.curation import naming
from recognition.models import Collection, ImageClass
from recognition.models.results import (
    NO_MATCH_MESSAGES,
    FoundBarcode,
    FoundClass,
    FoundImage,
    FoundRegion,
    HeatMap,
    LabelMap,
    LegendEntry,
    Named,
    SearchResult,
)
from recognition.searching.area import Crop
from recognition.searching.titles import add_records
from recognition.vision import Answer, Region


class Recognized(NamedTuple):
    answer: Answer
    crop: Crop
    decoding_seconds: float
    version: int
    barcodes: Sequence[FoundBarcode] = ()


def describe(collection: Collection, recognized: Recognized, maps: bool = False) -> SearchResult:
    """Anything deleted since the search began is left out."""
    answer, crop, decoding_seconds, version, barcodes = recognized
    ranked = (each.id for each in answer.classes)
    outlined = (region.class_id for region in answer.regions)
    classes = _classes(collection, {answer.match_class, *answer.candidates, *ranked, *outlined})
    rows = collection.images.filter(pk__in={answer.match_image or 0, *(each.id for each in answer.images)})
    columns = rows.values(
        "id", "name", "width", "height", class_name=F("image_class__name"), class_id=F("image_class")
    )
    images = {row["id"]: row for row in columns}
    match, image = classes.get(answer.match_class), images.get(answer.match_image or 0)
    reason = None if match or image else answer.reason or "unconvincing"
    result = SearchResult(
        match=match.name if match else None,
        matched=reason is None,
        match_class_id=match.pk if match else None,
        match_image=Named.model_validate(image) if image else None,
        confidence=_rounded(answer.confidence),
        decided_by="barcode" if match and any(each.decided for each in barcodes) else "picture",
        barcodes=list(barcodes),
        calibrated=answer.calibrated,
        reason=reason,
        message=NO_MATCH_MESSAGES[reason] if reason else "",
        classes=[_found_class(classes[pk], score) for pk, score in answer.classes if pk in classes],
        candidates=[classes[pk].name for pk in answer.candidates if pk in classes],
        images=[
            FoundImage(
                **images[pk],
                score=_rounded(score),
                inliers=int(answer.inliers.get(pk, 0)),
            )
            for pk, score in answer.images
            if pk in images
        ],
        regions=[_found_region(region, classes.get(region.class_id), crop) for region in answer.regions],
        stages=list(answer.seconds),
        seconds={stage: _rounded(s) for stage, s in {"decode": decoding_seconds, **answer.seconds}.items()},
        size=crop.whole_size,
        area=crop.area,
        version=version,
    )
    if maps:
        result.heat_map, result.label_map = _heat_map(answer, crop), _label_map(collection, answer, crop)
    add_records([result])
    return result


def update_classes(collection: Collection, results: list[SearchResult]) -> None:
    """Follows renames, merges and edits. A deleted class keeps its old name, and is marked in the ranking."""
    classes = naming.current_classes(collection, (pk for result in results for pk in result.class_ids()))
    for result in results:
        if now := classes.get(result.match_class_id):
            result.match, result.match_class_id = now.name, now.pk
        names: dict[str, str] = {}
        ranking: dict[int, FoundClass] = {}
        for old in result.classes:
            now = classes.get(old.id)
            new = _found_class(now, old.score) if now else old.model_copy(update={"deleted": True})
            names[old.name] = ranking.setdefault(new.id, new).name
        result.classes = list(ranking.values())
        result.candidates = list(dict.fromkeys(names.get(name, name) for name in result.candidates))
        for found in _labelled(result):
            if now := classes.get(found.class_id):
                found.class_name, found.class_id = now.name, now.pk
        for entry in _legend(result):
            if now := classes.get(entry.id):
                entry.name = now.name
    add_records(results)


def _labelled(result: SearchResult) -> list[FoundImage | FoundRegion]:
    return [*result.images, *result.regions]


def _legend(result: SearchResult) -> list[LegendEntry]:
    return result.label_map.classes if result.label_map else []


def _classes(collection: Collection, ids: set[int | None]) -> dict[int | None, ImageClass]:
    # Ordered by name, SQLite would read every class.
    rows = collection.classes.filter(pk__in=[pk for pk in ids if pk]).order_by()
    return {each.pk: each for each in rows}


def _found_class(row: ImageClass, score: float) -> FoundClass:
    return FoundClass(id=row.pk, name=row.name, notes=row.notes, link=row.link, score=_rounded(score))


def _found_region(region: Region, image_class: ImageClass | None, crop: Crop) -> FoundRegion:
    return FoundRegion(
        class_name=image_class.name if image_class else None,
        class_id=image_class.pk if image_class else None,
        image_id=None if region.image_id is None else int(region.image_id),
        score=_rounded(region.score),
        box=crop.pixels(region.box).ravel().tolist(),
        polygon=crop.pixels(region.polygon).tolist(),
    )


def _heat_map(answer: Answer, crop: Crop) -> HeatMap | None:
    if answer.heat_map is None:
        return None
    return HeatMap(box=crop.box, cells=answer.heat_map.astype(float).round(2).tolist())


def _label_map(collection: Collection, answer: Answer, crop: Crop) -> LabelMap | None:
    if answer.label_map is None:
        return None
    cells = answer.label_map.cells
    shown = _classes(collection, set(np.unique(cells).tolist())).values()
    legend = [LegendEntry(id=each.pk, name=each.name) for each in sorted(shown, key=lambda each: each.name)]
    return LabelMap(box=crop.box, cells=cells.tolist(), classes=legend)


def _rounded(score: float) -> float:
    return round(float(score), 4)
