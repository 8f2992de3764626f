"""The pictures that a model is tested with: stored images, or the files of a folder."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from recognition import models
from recognition.pictures.decoding import decode
from recognition.pictures.fingerprint import fingerprint, group_copies
from recognition.pictures.picture import WORKING_SIDE, Picture
from recognition.sources.archives import OpenZips
from recognition.sources.options import ImportOptions
from recognition.sources.plan import Entry
from recognition.sources.planning import list_path, make_plan
from recognition.storage import features, previews
from recognition.storage.features import StoredImages
from recognition.vision import Box, Corpus, Example, Progress

UNREADABLE = (*features.UNREADABLE, OSError)
UNKNOWN_CLASS = -2


@dataclass(frozen=True)
class LabelledQuery:
    """`read` may be given a longer side, and raises one of `UNREADABLE`.

    A class that the collection lacks is `UNKNOWN_CLASS`.
    """

    name: str
    truth: int | None
    read: Callable[..., Picture]
    group: int = 0
    image: int | None = None
    boxes: tuple[Box, ...] = ()
    copy_of: int | None = None


@dataclass(frozen=True)
class SuppliedQuery:
    """A query from a test set or folder, with what is needed to find its copies and its group."""

    query: LabelledQuery
    fingerprint: bytes
    group: str


def of_examples(examples: Sequence[Example], corpus: Corpus) -> list[LabelledQuery]:
    store = corpus.store
    assert isinstance(store, StoredImages)
    return [
        LabelledQuery(
            store.images[each.image_id].name,
            each.class_id,
            partial(store.picture, each.image_id),
            each.group,
            each.image_id,
            each.boxes,
        )
        for each in examples
    ]


def of_test_set(collection: models.Collection) -> list[SuppliedQuery]:
    images = collection.images.live().ground_truth().filter(role=models.Image.Role.TEST).order_by("pk")
    store, boxes = StoredImages(images), defaultdict(list)
    rows = models.Box.objects.filter(image__in=images)
    for image_id, class_id, *corners in rows.values_list("image", "image_class", "x1", "y1", "x2", "y2"):
        boxes[image_id].append(Box(class_id, *corners))
    return [
        SuppliedQuery(
            LabelledQuery(
                each.name, each.image_class_id, partial(store.picture, pk), 0, pk, tuple(boxes[pk])
            ),
            bytes(each.fingerprint),
            each.group,
        )
        for pk, each in store.images.items()
    ]


def of_folder(
    collection: models.Collection, path: Path, zips: OpenZips, progress: Progress
) -> tuple[list[SuppliedQuery], list[str]]:
    """Labels are read as an import would read them. Also returns the files that cannot be read."""
    class_ids = dict(collection.classes.values_list("name", "pk"))
    files = list_path(path)
    # A lone folder that bears a class's name is that class, where an import might take it for a wrapper.
    tops = {file.folders[0] for file in files if file.folders}
    is_one_class = len(tops) == 1 and tops <= class_ids.keys()
    plan = make_plan(files, ImportOptions(layout="top" if is_one_class else "auto"), zips)
    entries = [entry for entry in plan.entries if entry.test] or plan.entries
    if path.name in class_ids and not any(entry.label for entry in entries):
        entries = [replace(entry, label=path.name) for entry in entries]
    given, unreadable = [], [remark.path for remark in plan.remarks if remark.outcome == "failed"]
    for done, entry in enumerate(entries):
        progress(done / len(entries))
        try:
            given.append(_of_entry(entry, class_ids))
        except UNREADABLE:
            unreadable.append(entry.file.path)
    return given, unreadable


def _of_entry(entry: Entry, class_ids: dict[str, int]) -> SuppliedQuery:
    def read(side: int = WORKING_SIDE) -> Picture:
        with entry.file.open() as stream:
            return decode(stream, side, rough=side == WORKING_SIDE)

    small = read(previews.THUMBNAIL)
    placed = ((class_ids.get(box.label), box.shares(small.full_size)) for box in entry.boxes)
    boxes = tuple(Box(class_id, *corners) for class_id, corners in placed if class_id and corners)
    truth = class_ids.get(entry.label, UNKNOWN_CLASS) if entry.label else None
    return SuppliedQuery(
        LabelledQuery(entry.file.path, truth, read, boxes=boxes), fingerprint(small), entry.group
    )


def grouped(given: Sequence[SuppliedQuery], learned: dict[int, bytes]) -> list[LabelledQuery]:
    """Joins the queries into groups, and points out copies of the `learned` images' fingerprints."""
    prints = [each.fingerprint for each in given]
    groups = group_copies(prints, [each.group for each in given]).tolist()
    pictures = group_copies([*prints, *learned.values()]).tolist()
    originals = dict(zip(pictures[len(given) :], learned, strict=True))
    return [
        replace(each.query, group=group, copy_of=originals.get(picture))
        for each, group, picture in zip(given, groups, pictures, strict=False)
    ]
