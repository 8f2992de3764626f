"""Boxes for a stored image, from a search with it."""

from recognition.curation import boxes
from recognition.curation.boxes import LabelledBox
from recognition.models import Image
from recognition.models.results import as_area
from recognition.searching.search import search
from recognition.storage import previews


def propose(image: Image) -> list[LabelledBox]:
    """The outlines that the rest of the collection gives it, around objects that have no box."""
    with previews.open_preview(image, previews.PREVIEW) as file:
        result = search(image.collection, file, without_image=image.pk)
    own, drawn = image.image_class.name if image.image_class else "", boxes.of(image)
    # If all that was found is one thing, a person's label says better what it is.
    is_own = own and not image.unconfirmed and len(result.counts) == 1 and not drawn
    proposed = []
    for region in result.regions:
        area = as_area(region.area(result.size))
        if not area or boxes.size(area) > boxes.NEARLY_ALL:
            continue
        if not any(boxes.is_same_object(area, box.corners) for box in drawn):
            proposed.append(LabelledBox(own if is_own else region.class_name or own, area))
    return proposed
