"""What to fix in a collection, and which of it is still to do."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from recognition.models import Image, ImageClass
from recognition.models.reports import ConfirmedLabel, Report
from recognition.reports.findings import Advice, Lookalikes, SmallClass
from recognition.reports.queries import UNREADABLE
from recognition.vision import (
    THRESHOLD,
    Corpus,
    LabelAuditor,
    LabelCheck,
    Progress,
    Recognizer,
    group_counts,
    seeded_hash,
)

TITLES = {
    "mislabelled": "Probably mislabelled",
    "lookalikes": "Classes that look like one",
    "needs_photos": "Classes that need more photos",
    "little_detail": "Images with too little detail",
}
MAX_ROWS = 500
MIN_CONFIDENCE = 0.5
MIN_LOG_ODDS = 1.5
LOOKALIKE_SHARE = 0.3
PLENTY_OF_PHOTOS = 30
OFTEN_MISSED = 1 / 3
FEW_POINTS = 25


def advise(recognizer: Recognizer, corpus: Corpus, limit: int | None, progress: Progress) -> Advice:
    auditor = LabelAuditor(recognizer, corpus)
    labelled = [example for example in corpus.examples if example.class_id is not None]
    chosen = sorted(labelled, key=lambda example: seeded_hash(example.image_id))[:limit]
    checks, checked = [], 0
    for done, (example, catalog) in enumerate(auditor.held_out(chosen)):
        progress(done / len(chosen))
        try:
            check = auditor.check(example, catalog)
        except UNREADABLE:
            continue
        checked += 1
        checks += [check] if check else []
    little_detail = sorted(
        (count, image) for image, count in auditor.keypoints().items() if count < FEW_POINTS
    )
    named = [each for each in checks if corpus.background_class not in (each.label, each.predicted)]
    return Advice(
        checked=checked,
        labelled=len(labelled),
        mislabelled=mislabelled(checks)[:MAX_ROWS],
        lookalikes=lookalikes(named)[:MAX_ROWS],
        needs_photos=small_classes(checks, corpus)[:MAX_ROWS],
        little_detail=[(image, count) for count, image in little_detail[:MAX_ROWS]],
    )


def mislabelled(checks: Sequence[LabelCheck]) -> list[LabelCheck]:
    """An outlier is not enough: the image must be predicted as another class."""
    doubted = [
        each for each in checks if (each.log_odds or 0) >= MIN_LOG_ODDS and each.confidence >= MIN_CONFIDENCE
    ]
    return sorted(doubted, key=lambda each: -(each.log_odds or 0))


def lookalikes(checks: Sequence[LabelCheck]) -> list[Lookalikes]:
    """Pairs of classes that are often confused, in both directions."""
    sizes = Counter(each.label for each in checks)
    confusions = defaultdict(list)
    for each in checks:
        # The only photo of a class is always predicted as another, so it counts only above the threshold.
        if each.predicted != each.label and (each.log_odds is not None or each.confidence >= THRESHOLD):
            confusions[each.label, each.predicted].append(each)
    pairs = []
    for (first, second), forth in confusions.items():
        confused = [*forth, *confusions.get((second, first), [])]
        images = sizes[first] + sizes[second]
        in_order = (sizes[first], -first) > (sizes[second], -second)
        if in_order and len(confused) > len(forth) and len(confused) >= LOOKALIKE_SHARE * images:
            surest = max(forth, key=lambda each: each.confidence)
            pairs.append(Lookalikes(first, second, len(confused), images, (surest.image_id, surest.nearest)))
    return sorted(pairs, key=lambda pair: (-pair.confused / pair.images, -pair.images))


def small_classes(checks: Sequence[LabelCheck], corpus: Corpus) -> list[SmallClass]:
    """Small classes whose photos are not recognized from each other, and then those with a single photo."""
    tried = [each for each in checks if each.log_odds is not None]
    checked = Counter(each.label for each in tried)
    missed = Counter(each.label for each in tried if each.predicted != each.label)
    examples = {example.class_id: example.image_id for example in corpus.examples}
    small = [
        SmallClass(class_id, photos, missed[class_id], checked[class_id], examples[class_id])
        for class_id, photos in group_counts(corpus.examples).items()
        if class_id != corpus.background_class
        and (
            photos == 1 or (photos < PLENTY_OF_PHOTOS and missed[class_id] > OFTEN_MISSED * checked[class_id])
        )
    ]
    return sorted(small, key=lambda each: (-each.missed / max(each.checked, 1), each.photos, each.class_id))


@dataclass(frozen=True)
class OpenAdvice:
    """The advice that has not been acted on."""

    mislabelled: list[tuple[Image, ImageClass, LabelCheck]]
    """With the class that the image seems to show."""
    lookalikes: list[tuple[ImageClass, ImageClass, Lookalikes]]
    needs_photos: list[tuple[ImageClass, SmallClass]]
    little_detail: list[tuple[Image, int]]


def outstanding(report: Report, advice: Advice) -> OpenAdvice:
    searchable = report.collection.images.searchable()
    wanted = [each.image_id for each in advice.mislabelled] + [image for image, _ in advice.little_detail]
    images = searchable.select_related("image_class").defer("fingerprint").in_bulk(wanted)
    used = searchable.values("image_class")
    classes = report.collection.classes.filter(pk__in=used).in_bulk()
    confirmed = ConfirmedLabel.objects.filter(image__collection=report.collection)
    settled = set(confirmed.values_list("image", "image_class"))
    grown = set(searchable.filter(created_at__gt=report.created_at).values_list("image_class", flat=True))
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
            if each.first in classes and each.second in classes
        ],
        needs_photos=[
            (classes[e.class_id], e)
            for e in advice.needs_photos
            if e.class_id in classes and e.class_id not in grown
        ],
        little_detail=[(images[image], points) for image, points in advice.little_detail if image in images],
    )
