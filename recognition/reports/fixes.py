"""A report's advice as it stands today: what has been fixed since is gone from it."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import Count

from recognition.models import Image, ImageClass
from recognition.models.reports import ConfirmedLabel, Report
from recognition.reports.findings import Advice, Lookalikes, ThinClass
from recognition.vision import Opinion


@dataclass(frozen=True)
class Fixes:
    mislabelled: list[tuple[Image, ImageClass, Opinion]]
    """With the class that the image seems to show."""
    lookalikes: list[tuple[ImageClass, ImageClass, Lookalikes]]
    thin: list[tuple[ImageClass, ThinClass]]
    plain: list[tuple[Image, int]]

    def __bool__(self) -> bool:
        return bool(self.mislabelled or self.lookalikes or self.thin or self.plain)


def outstanding(report: Report, advice: Advice) -> Fixes:
    searchable = report.collection.images.searchable()
    wanted = [each.image_id for each in advice.mislabelled] + [image for image, _ in advice.plain]
    images = searchable.select_related("image_class").defer("fingerprint").in_bulk(wanted)
    used = searchable.values("image_class")
    classes = report.collection.classes.filter(pk__in=used).in_bulk(_classes_named(advice))
    confirmed = ConfirmedLabel.objects.filter(image__collection=report.collection)
    settled = set(confirmed.values_list("image", "image_class"))
    added = (
        searchable.filter(created_at__gt=report.created_at).values_list("image_class").annotate(Count("pk"))
    )
    grown = {class_id for class_id, _ in added}
    return Fixes(
        mislabelled=[
            (images[each.image_id], classes[each.guess], each)
            for each in advice.mislabelled
            if each.image_id in images
            and each.guess in classes
            and images[each.image_id].image_class_id == each.label
            and (each.image_id, each.label) not in settled
        ],
        lookalikes=[
            (classes[each.first], classes[each.second], each)
            for each in advice.lookalikes
            if each.first in classes and each.second in classes
        ],
        thin=[
            (classes[e.class_id], e) for e in advice.thin if e.class_id in classes and e.class_id not in grown
        ],
        plain=[(images[image], points) for image, points in advice.plain if image in images],
    )


def _classes_named(advice: Advice) -> Iterable[int]:
    pairs = (each for pair in advice.lookalikes for each in (pair.first, pair.second))
    return {*pairs, *(each.guess for each in advice.mislabelled), *(each.class_id for each in advice.thin)}
