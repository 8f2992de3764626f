"""Finding copies: fingerprints propose sets of look-alikes, and a close look at their files decides."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np
from django.db.models import Count, Max

from recognition.curation.record import in_chunks
from recognition.models import Collection
from recognition.models.curation import CopyScan
from recognition.pictures import closeup
from recognition.pictures.decoding import UnreadableImage, decode
from recognition.pictures.fingerprint import group_copies
from recognition.storage import originals

METHOD = 2
"""Scans that were made by an earlier method are made again."""


def contents(collection: Collection) -> tuple[str, int]:
    """What a scan of it would cover now, and its number of images."""
    found = collection.images.aggregate(count=Count("pk"), newest=Max("pk"))
    return f"{found['count']} {found['newest']} {METHOD}", found["count"]


def scan(
    collection: Collection, progress: Callable[[float], None] = lambda _: None, most: int | None = None
) -> bool:
    """Takes in the trash too, so that deleting and restoring call for no new scan.

    Returns False, having done nothing, if more than `most` files would have to be read.
    """
    covers, _ = contents(collection)
    alike = _lookalikes(collection)
    last = CopyScan.objects.filter(collection=collection).first() or CopyScan(sets=[])
    compared = set(map(tuple, last.compared))
    new = [ids for ids in alike if tuple(ids) not in compared]
    total, read = sum(map(len, new)), set[int]()
    if most is not None and total > most:
        return False

    def on_read(pk: int) -> None:
        read.add(pk)
        progress(len(read) / total)

    unchanged = {pk for ids in alike if tuple(ids) in compared for pk in ids}
    sets = [ids for ids in last.sets if ids[0] in unchanged]
    for ids in new:
        try:
            sets += _copies_among(collection, ids, on_read)
        except originals.MissingOriginal, UnreadableImage:
            # Nothing is offered for the trash unseen. The next scan tries these again.
            alike.remove(ids)
    found = {"covers": covers, "sets": sorted(sets), "compared": alike}
    CopyScan.objects.update_or_create(collection=collection, defaults=found)
    return True


def _lookalikes(collection: Collection) -> list[list[int]]:
    rows = dict(collection.images.values_list("pk", "fingerprint"))
    ids, sets = sorted(rows), defaultdict(list)
    for pk, number in zip(ids, group_copies([bytes(rows[pk]) for pk in ids]).tolist(), strict=True):
        sets[number].append(pk)
    return [members for members in sets.values() if len(members) > 1]


def _copies_among(collection: Collection, ids: list[int], on_read: Callable[[int], None]) -> list[list[int]]:
    images = {image.pk: image for part in in_chunks(collection.images.all(), ids) for image in part}

    def load(pk: int) -> np.ndarray:
        on_read(pk)
        with originals.open_file(images[pk]) as file:
            return decode(file, closeup.SIDE).within(closeup.SIDE).rgb

    return closeup.sets_of_copies(sorted(images, key=lambda pk: (-images[pk].width, pk)), load)
