"""Accuracy in use: what people said of real searches, with Right and Wrong."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from django.db.models import Q
from django.utils import timezone

from recognition.models import Collection
from recognition.models.curation import MergedClass, Offer
from recognition.reports import estimates
from recognition.reports.estimates import Estimate


@dataclass(frozen=True)
class ClassInUse:
    """`answered` is the commonest answer to the searches marked wrong. It is empty for "no match"."""

    class_id: int
    name: str
    right: Estimate
    wrong: int
    answered: str


@dataclass(frozen=True)
class InUse:
    """`no_match` of the `wrong` searches gave no answer. `classes` has the weakest first."""

    right: Estimate | None
    wrong: int
    no_match: int
    classes: list[ClassInUse]


def of(collection: Collection) -> InUse:
    """Of the searches that are still kept, by any version."""
    offers = Offer.objects.filter(query__collection=collection, query__expires_at__gt=timezone.now())
    # "No match" was the right answer for a thing that had no class.
    offers = offers.exclude(Q(was_right=False, answered="", class_id=None))
    # A photo that was searched with again counts once, by its latest mark.
    rows = offers.order_by("pk").values_list(
        "query__content_hash", "area", "class_id", "was_right", "answered"
    )
    marks = list({(row[0], str(row[1])): row[2:] for row in rows}.values())
    names = dict(collection.classes.values_list("pk", "name"))
    merged = dict(MergedClass.objects.filter(into__collection=collection).values_list("former_id", "into"))
    by_class: defaultdict[int, list[tuple[bool, str]]] = defaultdict(list)
    for class_id, was_right, answered in marks:
        by_class[class_id if class_id in names else merged.get(class_id or 0, 0)].append(
            (was_right, answered)
        )
    classes = []
    for class_id in by_class.keys() & names.keys():
        wrong = Counter(answered for was_right, answered in by_class[class_id] if not was_right)
        right = _share([was_right for was_right, _ in by_class[class_id]])
        assert right
        commonest = max(wrong, key=wrong.__getitem__, default="")
        classes.append(ClassInUse(class_id, names[class_id], right, wrong.total(), commonest))
    wrong_answers = [answered for _, was_right, answered in marks if not was_right]
    return InUse(
        _share([was_right for _, was_right, _ in marks]),
        len(wrong_answers),
        wrong_answers.count(""),
        # By the interval's upper end, so that one unlucky search does not outrank many bad ones.
        sorted(classes, key=lambda each: (each.right.high, -each.wrong, each.name)),
    )


def _share(right: list[bool]) -> Estimate | None:
    return estimates.mean(right, range(len(right)))
