"""A collection as the vision code sees it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from collections.abc import Collection as Ids
from itertools import batched

from django.db.models import QuerySet

from recognition import models
from recognition.pictures.fingerprint import group_copies
from recognition.storage import features
from recognition.storage.features import StoredImages
from recognition.vision import Box, Corpus, Example

IDS_A_QUERY = 10_000


def corpus_of(
    collection: models.Collection,
    only: Ids[int] | None = None,
    usable: Callable[[StoredImages, int], bool] = lambda store, image_id: True,
) -> Corpus:
    """The searchable images, or `only` those among them. Copies of a picture share a group."""
    rows = collection.images.searchable().only(
        *features.FIELDS, "collection", "image_class", "group", "fingerprint"
    )
    store = StoredImages(rows.order_by("pk") if only is None else with_ids(rows, sorted(only)))
    images = [image for image in store.images.values() if usable(store, image.pk)]
    groups = group_copies([bytes(image.fingerprint) for image in images], [image.group for image in images])
    boxes = boxes_of(collection)
    examples = [
        Example(image.pk, image.image_class_id, int(group), tuple(boxes[image.pk]))
        for image, group in zip(images, groups, strict=True)
    ]
    return Corpus(examples, store, collection.background_class_id)


def class_names(collection: models.Collection) -> dict[int, str]:
    return dict(collection.classes.order_by().values_list("pk", "name"))


def with_ids(images: QuerySet[models.Image], ids: Sequence[int]) -> Iterator[models.Image]:
    """Asks in batches, since a database takes only so many parameters."""
    for batch in batched(ids, IDS_A_QUERY, strict=False):
        yield from images.filter(pk__in=batch).order_by("pk")


def boxes_of(collection: models.Collection) -> defaultdict[int, list[Box]]:
    boxes = defaultdict(list)
    rows = models.Box.objects.filter(image__collection=collection).order_by("pk")
    for image_id, class_id, *corners in rows.values_list("image", "image_class", "x1", "y1", "x2", "y2"):
        boxes[image_id].append(Box(class_id, *corners))
    return boxes
