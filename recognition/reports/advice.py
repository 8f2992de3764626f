"""What to fix in a collection, and which of it is still to do."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from recognition import records
from recognition.models import Image, ImageClass
from recognition.models.reports import ConfirmedLabel, DistinctClasses, Report
from recognition.reports.findings import Advice, Lookalikes, SmallClass
from recognition.vision import Corpus, CrossValidator, LabelCheck, group_counts

TITLES = {
    "mislabelled": "Probably mislabelled",
    "needs_photos": "Photos to take next",
    "lookalikes": "Classes that are easily confused",
    "little_detail": "Images with too little detail",
}
MAX_ROWS = 500
MIN_CONFIDENCE = 0.5
MIN_LOG_ODDS, DECISIVE_LOG_ODDS = 1.5, 3.0
LOOKALIKE_SHARE = 0.3
PLENTY_OF_PHOTOS = 30
OFTEN_MISSED = 1 / 3
FEW_POINTS = 25


def advise(
    checks: Sequence[LabelCheck], checked: int, labelled: int, corpus: Corpus, validator: CrossValidator
) -> Advice:
    # The networks recognize many a plain image, and those need no advice.
    recognized = {each.image_id for each in checks if each.predicted == each.label}
    little_detail = sorted(
        (count, image)
        for image, count in validator.keypoints().items()
        if count < FEW_POINTS and image not in recognized
    )
    named = [each for each in checks if corpus.background_class not in (each.label, each.predicted)]
    return Advice(
        checked=checked,
        labelled=labelled,
        mislabelled=mislabelled(checks)[:MAX_ROWS],
        lookalikes=lookalikes(named)[:MAX_ROWS],
        needs_photos=small_classes(named, corpus, validator.studio_images())[:MAX_ROWS],
        little_detail=[(image, count) for count, image in little_detail[:MAX_ROWS]],
    )


def mislabelled(checks: Sequence[LabelCheck]) -> list[LabelCheck]:
    """Another class must be likely, or else the label very unlikely: look-alikes may share the confidence."""
    doubted = [
        each
        for each in checks
        if (each.log_odds or 0) >= (MIN_LOG_ODDS if each.confidence >= MIN_CONFIDENCE else DECISIVE_LOG_ODDS)
    ]
    return sorted(doubted, key=lambda each: -(each.log_odds or 0))


def lookalikes(checks: Sequence[LabelCheck]) -> list[Lookalikes]:
    """Pairs of classes that are often confused. One way is enough only for a class of one picture."""
    sizes, confusions = Counter(each.label for each in checks), defaultdict(list)
    for each in filter(_is_confused, checks):
        confusions[frozenset((each.label, each.predicted))].append(each)
    pairs = []
    for pair, confused in confusions.items():
        first, second = sorted(pair, key=lambda class_id: (-sizes[class_id], class_id))
        images = max(sizes[first], 1) + max(sizes[second], 1)
        both_ways = len({each.label for each in confused}) == 2
        # One way only, in classes with more photos, is more likely a wrong label.
        if len(confused) >= LOOKALIKE_SHARE * images and (both_ways or confused[0].log_odds is None):
            surest = max(confused, key=lambda each: each.confidence)
            shown = {surest.label: surest.image_id, surest.predicted: surest.nearest}
            found = Lookalikes(first, second, len(confused), images, (shown[first], shown[second]))
            pairs.append((len(confused) / images, images, surest.confidence, found))
    return [row[-1] for row in sorted(pairs, key=lambda row: row[:-1], reverse=True)]


def _is_confused(check: LabelCheck) -> bool:
    """A class's only picture is always predicted as another class, so that counts only if it is confident."""
    return check.predicted != check.label and (
        check.log_odds is not None or check.confidence >= MIN_CONFIDENCE
    )


def small_classes(checks: Sequence[LabelCheck], corpus: Corpus, studio: set[int]) -> list[SmallClass]:
    """Small classes whose photos are missed, then those of one picture, the most easily confused first."""
    by_class, members = defaultdict(list), defaultdict(list)
    for check in checks:
        by_class[check.label].append(check)
    for example in corpus.examples:
        members[example.class_id].append(example.image_id)
    rows = []
    for class_id, photos in group_counts(corpus.examples).items():
        tried = [each for each in by_class[class_id] if each.log_odds is not None]
        missed = sum(each.predicted != class_id for each in tried)
        studio_only = studio.issuperset(members[class_id])
        often_missed = photos < PLENTY_OF_PHOTOS and missed > OFTEN_MISSED * len(tried)
        if class_id != corpus.background_class and (photos == 1 or often_missed):
            others = (each for each in by_class[class_id] if each.predicted != class_id)
            surest = max(others, key=lambda each: each.confidence, default=None)
            lookalike = surest.predicted if surest and _is_confused(surest) else None
            small = SmallClass(
                class_id, photos, missed, len(tried), members[class_id][-1], lookalike, studio_only
            )
            rows.append((-missed / max(len(tried), 1), -surest.confidence if surest else 0, class_id, small))
    return [row[-1] for row in sorted(rows, key=lambda row: row[:-1])]


@dataclass(frozen=True)
class OpenAdvice:
    """The advice that has not been acted on."""

    mislabelled: list[tuple[Image, ImageClass, LabelCheck]]
    """With the class that the image seems to show."""
    lookalikes: list[tuple[ImageClass, ImageClass, Lookalikes]]
    needs_photos: list[tuple[ImageClass, ImageClass | None, SmallClass]]
    """With the class that it is most easily taken for."""
    little_detail: list[tuple[Image, int]]


def outstanding(report: Report, advice: Advice) -> OpenAdvice:
    searchable = report.collection.images.searchable()
    wanted = [each.image_id for each in advice.mislabelled] + [image for image, _ in advice.little_detail]
    images = searchable.defer("fingerprint").in_bulk(wanted)
    used = searchable.values("image_class")
    classes = records.titled(report.collection.classes.filter(pk__in=used)).in_bulk()
    for image in images.values():
        image.image_class = classes.get(image.image_class_id)
    confirmed = ConfirmedLabel.objects.filter(image__collection=report.collection)
    settled = set(confirmed.values_list("image", "image_class"))
    grown = set(searchable.filter(created_at__gt=report.created_at).values_list("image_class", flat=True))
    distinct = DistinctClasses.objects.filter(first__collection=report.collection)
    dismissed = {frozenset(pair) for pair in distinct.values_list("first", "second")}
    return OpenAdvice(
        mislabelled=[
            (images[each.image_id], classes[each.predicted], each)
            for each in advice.mislabelled
            if each.image_id in images
            and each.predicted in classes
            and images[each.image_id].image_class_id == each.label
            and (each.image_id, each.label) not in settled
        ],
        lookalikes=[
            (classes[each.first], classes[each.second], each)
            for each in advice.lookalikes
            if each.first in classes
            and each.second in classes
            and {each.first, each.second} not in dismissed
            and not {each.first, each.second} <= grown
        ],
        needs_photos=[
            (classes[e.class_id], classes.get(e.lookalike or 0), e)
            for e in advice.needs_photos
            if e.class_id in classes and e.class_id not in grown
        ],
        little_detail=[(images[image], points) for image, points in advice.little_detail if image in images],
    )
