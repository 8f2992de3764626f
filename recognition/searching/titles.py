"""Puts today's titles, values and covers into results."""

from collections.abc import Sequence

from recognition import records
from recognition.models.results import SearchResult


def add_records(results: Sequence[SearchResult], public: bool = False) -> None:
    """Replaces all that the results had of them, so with `public` nothing of a private field is left."""
    class_ids = {pk for result in results for pk in result.class_ids()}
    classes, covers = records.of_classes(class_ids, public), records.covers(class_ids)
    images = records.of_images((pk for result in results for pk in result.image_ids()), public)

    def title(class_id: int | None, name: str | None, image_id: int | None = None) -> str:
        return records.title_in(classes[class_id] if class_id else images[image_id or 0]) or name or ""

    for result in results:
        match_image = result.match_image.id if result.match_image else None
        result.match_title = title(result.match_class_id, result.match, match_image)
        for each in result.classes:
            each.title, each.extra = title(each.id, each.name), records.as_extra(classes[each.id])
            each.cover_id = covers.get(each.id)
        for image in result.images:
            image.title = records.title_in(images[image.id]) or image.class_name or ""
            image.extra = records.as_extra(images[image.id])
        for region in result.regions:
            region.title = title(region.class_id, region.class_name, region.image_id)
        for entry in result.label_map.classes if result.label_map else ():
            entry.title = title(entry.id, entry.name)
