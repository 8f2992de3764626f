"""Works out what is worth fixing in a collection."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from recognition.reports.findings import Advice, Lookalikes, ThinClass
from recognition.reports.questions import UNREADABLE
from recognition.vision import THRESHOLD, Auditor, Corpus, Opinion, Progress, Recognizer, group_counts, lot

KEPT = 500
LIKELY = 0.5
CLEAR_LEAD = 1.5
LOOKALIKE_SHARE = 0.3
PLENTY_OF_PHOTOS = 30
OFTEN_MISSED = 1 / 3
FEW_POINTS = 25


def advise(recognizer: Recognizer, corpus: Corpus, limit: int | None, progress: Progress) -> Advice:
    auditor = Auditor(recognizer, corpus)
    labelled = [example for example in corpus.examples if example.class_id is not None]
    chosen = sorted(labelled, key=lambda example: lot(example.image_id))[:limit]
    opinions, checked = [], 0
    for done, (example, catalog) in enumerate(auditor.held_out(chosen)):
        progress(done / len(chosen))
        try:
            opinion = auditor.opinion(example, catalog)
        except UNREADABLE:
            continue
        checked += 1
        opinions += [opinion] if opinion else []
    plain = sorted((count, image) for image, count in auditor.keypoints().items() if count < FEW_POINTS)
    named = [each for each in opinions if corpus.background_class not in (each.label, each.guess)]
    return Advice(
        checked=checked,
        labelled=len(labelled),
        mislabelled=mislabelled(opinions)[:KEPT],
        lookalikes=lookalikes(named)[:KEPT],
        thin=thin_classes(opinions, corpus)[:KEPT],
        plain=[(image, count) for count, image in plain[:KEPT]],
    )


def mislabelled(opinions: Sequence[Opinion]) -> list[Opinion]:
    """An image that is merely unlike its class is no suspect: it must be like another one."""
    doubted = [each for each in opinions if (each.lead or 0) >= CLEAR_LEAD and each.confidence >= LIKELY]
    return sorted(doubted, key=lambda each: -(each.lead or 0))


def lookalikes(opinions: Sequence[Opinion]) -> list[Lookalikes]:
    """Classes whose images are often taken for each other's, both ways."""
    sizes = Counter(each.label for each in opinions)
    crossings = defaultdict(list)
    for each in opinions:
        # The only photo of a class has to be taken for something else, so there it takes conviction.
        if each.guess != each.label and (each.lead is not None or each.confidence >= THRESHOLD):
            crossings[each.label, each.guess].append(each)
    pairs = []
    for (first, second), forth in crossings.items():
        crossed = [*forth, *crossings.get((second, first), [])]
        images = sizes[first] + sizes[second]
        in_order = (sizes[first], -first) > (sizes[second], -second)
        if in_order and len(crossed) > len(forth) and len(crossed) >= LOOKALIKE_SHARE * images:
            surest = max(forth, key=lambda each: each.confidence)
            pairs.append(Lookalikes(first, second, len(crossed), images, (surest.image_id, surest.nearest)))
    return sorted(pairs, key=lambda pair: (-pair.crossed / pair.images, -pair.images))


def thin_classes(opinions: Sequence[Opinion], corpus: Corpus) -> list[ThinClass]:
    """Small classes whose photos are not recognized from each other, and then those with a single photo."""
    tried = [each for each in opinions if each.lead is not None]
    checked = Counter(each.label for each in tried)
    missed = Counter(each.label for each in tried if each.guess != each.label)
    examples = {example.class_id: example.image_id for example in corpus.examples}
    thin = [
        ThinClass(class_id, photos, missed[class_id], checked[class_id], examples[class_id])
        for class_id, photos in group_counts(corpus.examples).items()
        if class_id != corpus.background_class
        and (
            photos == 1 or (photos < PLENTY_OF_PHOTOS and missed[class_id] > OFTEN_MISSED * checked[class_id])
        )
    ]
    return sorted(thin, key=lambda each: (-each.missed / max(each.checked, 1), each.photos, each.class_id))
