"""Whether a new model is clearly worse than the active one.

Both get the same queries, which neither was trained on, from the same images and classes. Classes that
the old model never learned are left out, so adding harder ones cannot count against the new.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from recognition.models import Collection, ModelVersion
from recognition.pictures.fingerprint import group_copies
from recognition.pictures.picture import Picture
from recognition.reports import headlines
from recognition.storage import features, loaded
from recognition.storage.features import StoredImages
from recognition.training import drift
from recognition.vision import Corpus, Model, Progress, Recognizer, SearchOptions, augmented_copy

MAX_TEST_IMAGES = 200
# A smaller test set is made up to this size with augmented copies, a few of each stored image at most.
MIN_QUERIES, COPIES_PER_IMAGE = 80, 3
BEST_ONLY = SearchOptions(top=1)


@dataclass(frozen=True)
class GateQuery:
    """An image of the test set, or a stored one to make an augmented copy of."""

    image_id: int
    class_id: int | None
    augmented: bool


@dataclass(frozen=True)
class GateResult:
    active_number: int
    test_images: int
    augmented: int
    old_right: int
    new_right: int
    is_worse: bool

    def __str__(self) -> str:
        sources = {"from the test set": self.test_images, "imitated from stored images": self.augmented}
        parts = ", ".join(f"{count} {source}" for source, count in sources.items() if count)
        return (
            f"On {self.test_images + self.augmented} photos that neither had learned from ({parts}), "
            f"it got {self.new_right} right and version {self.active_number} got {self.old_right}."
        )


def compare(active: ModelVersion, model: Model, corpus: Corpus, progress: Progress) -> GateResult | None:
    """None if the two have nothing in common to be asked about."""
    collection, background = active.collection, active.collection.background_class_id
    learned = drift.labels_learned(active)
    indexed = set(learned).union(
        *(loaded.segment(name).images.ids.tolist() for name in active.segment_folders())
    )
    known = set(learned.values())
    common = {
        e.image_id: e.class_id for e in corpus.examples if e.image_id in indexed and e.class_id in known
    }
    recognizers = (
        loaded.recognizer(active, common),
        Recognizer.of(model, common, (), background),
    )

    # Only labels that both were trained on can be the truth: a relabelling may be the very mistake.
    trusted = learned.keys() & set(collection.images.ground_truth().values_list("pk", flat=True))
    agreed = {pk: label for pk, label in common.items() if pk in trusted and learned[pk] == label}
    seen = {*learned, *(example.image_id for example in corpus.examples)}
    rng = np.random.default_rng(0)
    queries = _from_test_set(collection, seen, set(common.values()) - {None, background}, rng)
    queries += _augmented(agreed, background, MIN_QUERIES - len(queries), rng)

    old: dict[int, bool] = {}
    new: dict[int, bool] = {}
    for number, picture in _pictures(collection, queries, rng):
        progress(number / len(queries))
        old[number], new[number] = (_is_right(each, picture, queries[number]) for each in recognizers)
    real = {number: right for number, right in old.items() if not queries[number].augmented}
    # Augmented copies must not outvote a clear loss on real photos.
    on_real = _result(active, real, new, augmented=0)
    return on_real if on_real and on_real.is_worse else _result(active, old, new, len(old) - len(real))


def _result(
    active: ModelVersion, old: dict[int, bool], new: dict[int, bool], augmented: int
) -> GateResult | None:
    comparison = headlines.paired(old, new)
    if comparison is None:
        return None
    right = sum(old.values()), sum(new[number] for number in old)
    return GateResult(active.number, len(old) - augmented, augmented, *right, comparison.verdict == "worse")


def _from_test_set(
    collection: Collection, seen: set[int], classes: set[int | None], rng: np.random.Generator
) -> list[GateQuery]:
    test_set = collection.images.live().ground_truth().filter(role="test")
    tests = test_set.order_by("pk").values_list("pk", "image_class")
    candidates = [GateQuery(pk, label, augmented=False) for pk, label in tests if label in classes]
    if not candidates:
        return []
    ids, fingerprints, names = zip(*collection.images.values_list("pk", "fingerprint", "group"), strict=True)
    groups = dict(zip(ids, group_copies(list(map(bytes, fingerprints)), names).tolist(), strict=True))
    leaked = {groups[pk] for pk in seen & groups.keys()}
    fresh = [each for each in candidates if groups.get(each.image_id) not in leaked]
    return [fresh[place] for place in rng.permutation(len(fresh))[:MAX_TEST_IMAGES]]


def _augmented(
    labels: dict[int, int | None], background: int | None, count: int, rng: np.random.Generator
) -> list[GateQuery]:
    ids = [pk for pk, label in labels.items() if label is None or label != background]
    chosen = (rng.permutation(ids).tolist() * COPIES_PER_IMAGE)[: max(count, 0)]
    return [GateQuery(pk, labels[pk], augmented=True) for pk in chosen]


def _pictures(
    collection: Collection, queries: list[GateQuery], rng: np.random.Generator
) -> Iterator[tuple[int, Picture]]:
    rows = collection.images.filter(pk__in=[each.image_id for each in queries])
    store = StoredImages(rows.only(*features.FIELDS, "collection"))
    for number, query in enumerate(queries):
        with suppress(KeyError, *features.UNREADABLE):
            picture = store.picture(query.image_id)
            yield number, augmented_copy(picture, picture, rng) if query.augmented else picture


def _is_right(recognizer: Recognizer, picture: Picture, query: GateQuery) -> bool:
    """By the best guess, however sure: more classes rightly make a model more cautious."""
    answer = recognizer.search(picture, BEST_ONLY)
    if query.class_id is None:
        return [each.id for each in answer.images] == [query.image_id]
    return [each.id for each in answer.classes] == [query.class_id]
