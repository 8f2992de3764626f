"""Puts today's titles, values and covers into results."""

from collections.abc import Sequence

from recognition import records
from recognition.models.results import SearchResult


def add_records(results: Sequence[SearchResult], public: bool = False) -> None:
    """Replaces all that the results had of them, so with `public` nothing of a private field is left."""
    class_ids = {pk for result in results for pk in result.class_ids()}
    image_ids = {pk for result in results for pk in result.image_ids()}
    (classes, images), covers = records.own_values(class_ids, image_ids, public), records.covers(class_ids)

    def title(class_id: int | None, name: str | None, image_id: int | None = None) -> str:
        return records.title_in(classes[class_id] if class_id else images[image_id or 0]) or name or ""

    for result in results:
        match_image = result.match_image.id if result.match_image else None
        result.match_title = title(result.match_class_id, result.match, match_image)
        for each in result.classes:
            each.title, each.extra = title(each.id, each.name), records.as_extra(classes[each.id])
            each.cover_id = covers.get(each.id)
        for image in result.images:
            values = records.overridden(classes[image.class_id or 0], images[image.id])
            image.title, image.extra = (
                records.title_in(values) or image.class_name or "",
                records.as_extra(values),
            )
        for region in result.regions:
            region.title = title(region.class_id, region.class_name, region.image_id)
        for entry in result.label_map.classes if result.label_map else ():
            entry.title = title(entry.id, entry.name)
