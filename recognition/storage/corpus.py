"""A collection as the vision code sees it, and snapshots of that, which edits do not disturb."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from collections.abc import Collection as Ids
from dataclasses import dataclass
from itertools import batched

from django.core.files.base import ContentFile
from django.core.files.storage import storages
from django.db.models import QuerySet
from pydantic import TypeAdapter

from recognition import models
from recognition.pictures.fingerprint import group_copies
from recognition.storage import deletion, features, folders
from recognition.storage.features import StoredImages
from recognition.vision import Box, Corpus, Example

IDS_A_QUERY = 10_000
SNAPSHOTS = "snapshots"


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


@dataclass(frozen=True)
class CorpusSnapshot:
    examples: list[Example]
    background_class: int | None


AS_JSON = TypeAdapter(CorpusSnapshot)


def save_snapshot(name: str, corpus: Corpus) -> None:
    snapshot = CorpusSnapshot(list(corpus.examples), corpus.background_class)
    storages["derived"].save(f"{SNAPSHOTS}/{name}", ContentFile(AS_JSON.dump_json(snapshot)))


def load_snapshot(name: str, collection: models.Collection) -> Corpus:
    with storages["derived"].open(f"{SNAPSHOTS}/{name}") as file:
        snapshot = AS_JSON.validate_json(file.read())
    # The trash is included: an image deleted since is trained on, and masked at search.
    store = StoredImages(collection.images.only(*features.FIELDS, "collection"))
    return Corpus(snapshot.examples, store, snapshot.background_class, class_names(collection))


def delete_snapshot(name: str) -> None:
    storages["derived"].delete(f"{SNAPSHOTS}/{name}")


def delete_unused_snapshots() -> None:
    """Those that failed trainings leave."""
    names = set(folders.listing(storages["derived"], SNAPSHOTS)[1])
    for name in names - deletion.folders_in_training():
        delete_snapshot(name)
