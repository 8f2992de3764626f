"""How far a collection has moved from what its newest version learned."""

import zlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import astuple, dataclass

from recognition.models import Collection, ModelVersion
from recognition.models.versions import TrainingSet
from recognition.storage.corpus import boxes_of
from recognition.vision import Box, Corpus

FAR_SHARE = 0.1
# New images are found at once, but a classifier learns a new class only by training.
NEW_CLASS_MIN_IMAGES = 10


@dataclass(frozen=True)
class Drift:
    version: int
    trained_on: int
    added: int
    removed: int
    relabelled: int
    """Images whose class or boxes have changed."""
    new_kinds: int = 0
    background_changed: bool = False

    @property
    def changed(self) -> int:
        return self.added + self.removed + self.relabelled

    @property
    def is_far(self) -> bool:
        return self.changed / self.trained_on >= FAR_SHARE or self.new_kinds > 0 or self.background_changed


def save_training_set(version: ModelVersion, corpus: Corpus) -> None:
    images = [[each.image_id, each.class_id, _checksum(each.boxes)] for each in corpus.examples]
    TrainingSet.objects.create(version=version, images=images, background_class=corpus.background_class)


def labels_learned(version: ModelVersion) -> dict[int, int | None]:
    return {image_id: class_id for image_id, class_id, _ in version.training_set.images}


def measure(collection: Collection) -> Drift | None:
    """From the newest version, active or not: one that was held back is not made again and again."""
    version = collection.versions.select_related("training_set").first()
    if version is None:
        return None
    then = {image_id: (class_id, boxes) for image_id, class_id, boxes in version.training_set.images}
    boxes = boxes_of(collection)
    labels = dict(collection.images.searchable().values_list("pk", "image_class"))
    now = {pk: (class_id, _checksum(boxes.get(pk, ()))) for pk, class_id in labels.items()}
    known = {None, *(class_id for class_id, _ in then.values())}
    sizes = Counter(class_id for class_id in labels.values() if class_id not in known)
    background = Collection.objects.filter(pk=collection.pk).values_list("background_class", flat=True)
    has_categories = version.summary.get("categories", version.summary.get("kinds"))
    return Drift(
        version=version.number,
        trained_on=len(then),
        added=len(now.keys() - then.keys()),
        removed=len(then.keys() - now.keys()),
        relabelled=sum(now[pk] != then[pk] for pk in now.keys() & then.keys()),
        new_kinds=sum(n >= NEW_CLASS_MIN_IMAGES for n in sizes.values()) if has_categories else 0,
        background_changed=background.first() != version.training_set.background_class,
    )


def _checksum(boxes: Iterable[Box]) -> int:
    corners = sorted(tuple(map(float, astuple(box))) for box in boxes)
    return zlib.crc32(repr(corners).encode()) if corners else 0
