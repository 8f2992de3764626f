"""What the model suggests for a collection's unlabelled images, worked out again after every change."""

from collections import Counter, defaultdict
from collections.abc import Collection as Ids
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from statistics import fmean
from typing import TYPE_CHECKING

import numpy as np
from django.db.models import Count, Q

from recognition import records, vision
from recognition.curation.record import in_chunks
from recognition.errors import UserError
from recognition.labelling import typed_names
from recognition.models import Collection
from recognition.models.labelling import Rejection
from recognition.searching import recognizers
from recognition.storage.loaded import FolderCache

if TYPE_CHECKING:
    from recognition.vision import LabellingSpace, LabelSuggestions

BATCH_SIZE = 24
# These keep a round to a few seconds. Further unlabelled images follow as the first ones get labels.
MAX_PENDING, MAX_EXAMPLES = 2000, 3000
# Below this, an image may well be of a class that has no name yet.
LIKELY = 0.8

_spaces: FolderCache[LabellingSpace] = FolderCache(4)


@dataclass(frozen=True)
class Choice:
    """A class. `title` is from its record, since a name may be only a product code."""

    id: int
    name: str
    title: str | None

    def __str__(self) -> str:
        return f"{self.title} ({self.name})" if self.title and self.title != self.name else self.name


@dataclass(frozen=True)
class Suggestion:
    """`choices` has the likeliest classes, best first. `confidence` is of the first."""

    image_id: int
    choices: Sequence[Choice] = ()
    confidence: float = 0

    @property
    def is_sure(self) -> bool:
        return self.confidence >= vision.SURE


@dataclass(frozen=True)
class Batch:
    """Images to decide on together: the first `BATCH_SIZE` of `size`. A cluster has no class."""

    image_class: Choice | None
    size: int
    images: Sequence[Suggestion]

    @classmethod
    def of(cls, image_class: Choice | None, images: Sequence[Suggestion]) -> Batch:
        return cls(image_class, len(images), images[:BATCH_SIZE])

    @property
    def confidence(self) -> float:
        return fmean(each.confidence for each in self.images)


@dataclass(frozen=True, eq=False)
class Round:
    """The suggestions at one revision of a collection. `by_row` has them for the unlabelled images."""

    by_row: dict[int, Suggestion]
    for_unconfirmed: dict[int, Suggestion]
    found: LabelSuggestions | None = None

    @cached_property
    def surest_first(self) -> list[Suggestion]:
        return sorted(self.by_row.values(), key=lambda each: -each.confidence)

    def at_least(self, confidence: float) -> list[Suggestion]:
        return [each for each in self.surest_first if each.choices and each.confidence >= confidence]

    @property
    def sure(self) -> list[Suggestion]:
        return self.at_least(vision.SURE)

    @cached_property
    def batches(self) -> list[Batch]:
        """One for each suggested class, surest first."""
        by_class = defaultdict(list)
        for each in self.at_least(0):
            by_class[each.choices[0]].append(each)
        return sorted((Batch.of(*item) for item in by_class.items()), key=lambda each: -each.confidence)

    @cached_property
    def clusters(self) -> list[Batch]:
        """Of the images that no class is likely for."""
        rows = [row for row, each in self.by_row.items() if each.confidence < LIKELY]
        found = self.found.clusters(np.array(rows)) if self.found and rows else []
        return [Batch.of(None, [self.by_row[row] for row in cluster]) for cluster in found]

    def most_useful(self, count: int, skipped: Ids[int] = ()) -> list[Suggestion]:
        rows = [row for row, each in self.by_row.items() if each.image_id not in skipped]
        chosen = self.found.most_useful(np.array(rows), count) if self.found and rows else []
        return [self.by_row[row] for row in chosen]


@dataclass(frozen=True)
class Counts:
    unlabelled: int
    unconfirmed: int
    confirmed: int


def counts(collection: Collection) -> Counts:
    sizes = collection.images.searchable().aggregate(
        all=Count("pk"), labelled=Count("image_class"), by_model=Count("pk", filter=Q(unconfirmed=True))
    )
    return Counts(sizes["all"] - sizes["labelled"], sizes["by_model"], sizes["labelled"] - sizes["by_model"])


def current(collection: Collection) -> Round:
    """Raises `NotSearchable` until there is a model."""
    now = recognizers.current(collection)
    # The recognizer is replaced at every change to the collection, and the round goes with it.
    return now.recognizer.index_view.derived(Round, partial(_round, collection, now))


def unconfirmed_batches(collection: Collection, round_: Round) -> list[Batch]:
    """The model's labels by class. The doubtful ones come first, since they most need a look."""
    rows = (
        collection.images.searchable()
        .filter(unconfirmed=True)
        .order_by("pk")
        .values_list("pk", "image_class")
    )
    classes, by_class = _choices(collection, {class_id for _, class_id in rows}), defaultdict(list)
    for pk, class_id in rows:
        today, given = round_.for_unconfirmed.get(pk, Suggestion(pk)), classes.get(class_id)
        if given:
            confidence = today.confidence if given in today.choices[:1] else 0
            choices = [given, *(each for each in today.choices if each != given)][: vision.LABEL_CHOICES]
            by_class[given].append(Suggestion(pk, choices, confidence))
    batches = (Batch.of(key, sorted(each, key=lambda one: one.confidence)) for key, each in by_class.items())
    return sorted(batches, key=lambda each: each.confidence)


def _round(collection: Collection, now: recognizers.Current) -> Round:
    index_view = now.recognizer.index_view
    indexed = set(index_view.image_ids[index_view.live_rows].tolist())
    rows = collection.images.searchable().order_by("pk").values_list("pk", "image_class", "unconfirmed")
    images = [row for row in rows if row[0] in indexed]
    unlabelled = [pk for pk, class_id, _ in images if class_id is None][:MAX_PENDING]
    unconfirmed = [pk for pk, _, by_model in images if by_model][: MAX_PENDING - len(unlabelled)]
    if not unlabelled and not unconfirmed:
        return Round({}, {})
    # The model's own labels teach it nothing, or its mistakes would grow.
    examples = _examples((pk, class_id) for pk, class_id, by_model in images if class_id and not by_model)
    ids = sorted([*unlabelled, *unconfirmed, *examples])
    row_of = {pk: row for row, pk in enumerate(ids)}
    space = _spaces.get(
        now.folder, (*index_view.segments, *ids), partial(vision.LabellingSpace.of, index_view, ids)
    )

    rejections = Rejection.objects.filter(image__collection=collection).values_list("image", "class_id")
    rejected = [(row_of[pk], class_id) for pk, class_id in rejections if pk in row_of]
    labels = np.array([examples.get(pk, vision.NO_CLASS) for pk in ids])
    found = vision.suggest_labels(space, labels, rejected, typed_names.embeddings(collection))
    classes = _choices(collection, set(found.choices.ravel().tolist()))

    def suggestion(pk: int) -> Suggestion:
        choices = [classes[each] for each in found.choices[row_of[pk]].tolist() if each in classes]
        return Suggestion(pk, choices, float(found.confidence[row_of[pk]]))

    return Round(
        {row_of[pk]: suggestion(pk) for pk in unlabelled},
        {pk: suggestion(pk) for pk in unconfirmed},
        found,
    )


def _choices(collection: Collection, class_ids: Ids[int]) -> dict[int, Choice]:
    titles, parts = records.class_titles(class_ids), in_chunks(collection.classes.order_by(), class_ids)
    return {
        pk: Choice(pk, name, titles.get(pk)) for part in parts for pk, name in part.values_list("pk", "name")
    }


def _examples(labels: Iterable[tuple[int, int]]) -> dict[int, int]:
    """Up to `MAX_EXAMPLES`, evenly from the classes. The newest go first: they hold the corrections."""
    seen, ranked = Counter[int](), []
    for pk, class_id in sorted(labels, reverse=True):
        ranked.append((seen[class_id], pk, class_id))
        seen[class_id] += 1
    if len(seen) > MAX_EXAMPLES:
        raise UserError(f"Labels can be suggested for up to {MAX_EXAMPLES:,} classes. Use Images to label.")
    return {pk: class_id for _, pk, class_id in sorted(ranked)[:MAX_EXAMPLES]}
