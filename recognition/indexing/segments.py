"""Builds and merges the small segments that hold images added since training."""

import logging
from collections.abc import Sequence

from recognition import networks
from recognition.locks import exclusively
from recognition.models import Collection, IndexSegment, ModelVersion
from recognition.storage import features, folders, loaded
from recognition.storage.corpus import boxes_of, corpus_of
from recognition.storage.features import StoredImages
from recognition.vision import Example, Model, ModelError, Progress

FEW_SEGMENTS = 4
WHOLE = Example(0, None, 0).part_checksum
logger = logging.getLogger(__name__)


def catch_up(collection: Collection, progress: Progress | None = None) -> None:
    active = Collection.objects.filter(pk=collection.pk).values("active_version")
    done = None
    try:
        # Another version may have become active meanwhile.
        while (version := ModelVersion.objects.filter(pk__in=active).first()) and version != done:
            complete(version, progress)
            done = version
    except ModelError as error:
        logger.warning("New images of “%s” wait for a retrain: %s", collection, error)


def complete(version: ModelVersion, progress: Progress | None = None) -> None:
    """Indexes the searchable images that `version` lacks, whether it is active or not."""
    while not _add_segment(version, progress):
        pass


def _add_segment(version: ModelVersion, progress: Progress | None) -> bool:
    """False if another process changed the segments meanwhile, so that this must be tried again."""
    collection = version.collection
    model = loaded.model(version.folder)
    segments = list(version.segments.order_by("pk"))
    # Those that were built while a network was unavailable are built again once it is back.
    unusable = model.segment.indexes.keys() - {
        stage.name for stage in model.usable_stages(networks.unavailable())
    }
    merged = [each for each in segments if model.indexes_lacking_in(loaded.segment(each.folder)) - unusable]
    new = unindexed(collection, model, segments)
    if not new and not merged:
        return True
    merged += to_merge([each for each in segments if each not in merged], len(new))
    segment = build_segment(collection, model, new.union(*(each.image_ids for each in merged)), progress)
    if segment is None:
        return True
    with exclusively(f"segments {version.pk}"):
        if not ModelVersion.objects.filter(pk=version.pk).exists():
            return True
        if set(version.segments.only("pk", "version")) != set(segments):
            return False
        version.segments.filter(pk__in=[each.pk for each in merged]).delete()
        segment.version = version
        segment.save()
        collection.mark_changed()
    return True


def unindexed(collection: Collection, model: Model, segments: Sequence[IndexSegment]) -> set[int]:
    """The images that no segment has, or has with other boxes than today's."""
    parts: dict[int, int | None] = {}
    for images in (model.segment.images, *(loaded.segment(each.folder).images for each in segments)):
        checksums = (
            [None] * len(images.ids) if images.part_checksums is None else images.part_checksums.tolist()
        )
        parts.update(zip(images.ids.tolist(), checksums, strict=True))
    boxes = boxes_of(collection)

    def is_indexed(pk: int, class_id: int | None) -> bool:
        today = Example(pk, class_id, 0, tuple(boxes[pk])).part_checksum if pk in boxes else WHOLE
        return pk in parts and parts[pk] in (None, today)

    labels = collection.images.searchable().values_list("pk", "image_class")
    return {pk for pk, class_id in labels if not is_indexed(pk, class_id)}


def to_merge(segments: Sequence[IndexSegment], size: int) -> list[IndexSegment]:
    """The segments to merge into a new one of `size`.

    Only those of a like size are, so both their number and the times that an image is indexed grow
    with the logarithm of the images added.
    """
    if len(segments) < FEW_SEGMENTS:
        return []
    merged = []
    for segment in sorted(segments, key=lambda each: len(each.image_ids)):
        if len(segment.image_ids) > 2 * size:
            break
        merged.append(segment)
        size += len(segment.image_ids)
    return merged


def build_segment(
    collection: Collection, model: Model, image_ids: set[int], progress: Progress | None = None
) -> IndexSegment | None:
    """Writes the files and returns an unsaved row, or None if none of the images can be read."""
    unavailable = networks.unavailable()
    shares = (done / len(image_ids) for done in range(len(image_ids)))

    def readable(store: StoredImages, image_id: int) -> bool:
        if progress:
            progress(next(shares))
        try:
            store.fill_cache(image_id, model.extractors(unavailable))
        except features.UNREADABLE as error:
            logger.warning("Image %s is not indexed: %s", image_id, error)
            return False
        return True

    corpus = corpus_of(collection, only=image_ids, usable=readable)
    if not corpus.examples:
        return None
    name = folders.new_name()
    model.index(corpus, unavailable).save(folders.local(name))
    folders.publish(name)
    return IndexSegment(folder=name, image_ids=[example.image_id for example in corpus.examples])
