"""A barcode in the photo settles the answer, if it names one class and the picture does not object.

The code may be on a shelf label, or on the product next door. So wherever there is doubt, the picture's own
answer stands if a code agrees with it, and is "one of these" if none does.
"""

import re
import time
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import BinaryIO

import numpy as np
from django.db.models.functions import Coalesce

from recognition.models import Collection, FieldValue
from recognition.models.results import Area, FoundBarcode
from recognition.pictures import barcodes
from recognition.pictures.barcodes import Barcode
from recognition.pictures.decoding import decode
from recognition.searching.results import Recognized
from recognition.vision import Answer, Ranked, Recognizer, Region, SearchOptions

# Class names such as 7310008 or AB-1234. With names that are words, a collection reads no codes at all.
CODE_NAME = r"^[A-Z0-9._/-]*[0-9]{3}[A-Z0-9._/-]*$"
SHORTEST_CODE_NAME = 4
# The picture objects to a code once it finds another class more likely than not. It also does when it only
# leans to another, if that is many times as likely as the code's class.
LIKELY, LEANING, TIMES_AS_LIKELY = 0.5, 0.1, 10
# With this many classes ranked, any other is too unlikely to matter.
RANKED = 10
LONGEST_TEXT = 200

Owners = Mapping[str, frozenset[int]]
"""The classes that have each code, by its key."""


@dataclass(frozen=True)
class KnownCodes:
    """Visitors are answered from `public` alone, or a made-up barcode would test a private field."""

    owners: Owners = field(default_factory=dict)
    public: Owners = field(default_factory=dict)

    @classmethod
    def of(cls, collection: Collection) -> KnownCodes:
        every, public = defaultdict[str, set[int]](set), defaultdict[str, set[int]](set)
        for code, class_id, is_public in _stored_codes(collection):
            if class_id != collection.background_class_id:
                for owners in (every, public) if is_public else (every,):
                    owners[barcodes.key_of(code)].add(class_id)
        frozen = {key: frozenset(ids) for key, ids in every.items()}
        # A code that another class shares in private must not look unique.
        return cls(frozen, {key: frozen[key] for key, ids in public.items() if ids == every[key]})

    def widened(self, options: SearchOptions) -> SearchOptions:
        """Ranks enough classes to weigh a code by, so that the answer does not depend on `top`."""
        return options.model_copy(update={"top": max(options.top, RANKED)}) if self.owners else options

    def for_visitors(self) -> KnownCodes:
        return replace(self, owners=self.public)


def _stored_codes(collection: Collection) -> Iterator[tuple[str, int, bool]]:
    """Each code, its class, and whether it is public."""
    for name, pk in collection.classes.filter(name__regex=CODE_NAME).order_by().values_list("name", "pk"):
        if len(name) >= SHORTEST_CODE_NAME:
            yield name, pk, True
    values = FieldValue.objects.filter(
        field__collection=collection, field__is_barcode=True, image__trashed_at=None
    )
    # An image's own code stands for its class too.
    owned = values.annotate(owner=Coalesce("image_class", "image__image_class")).filter(owner__isnull=False)
    for cell, pk, is_public in owned.values_list("text", "owner", "field__public"):
        yield from ((code, pk, is_public) for code in _codes_in(cell))


def _codes_in(cell: str) -> list[str]:
    """A cell may list several product numbers. Any other text is one code, commas and all."""
    parts = re.split(r"[\s,;|/]+", cell.strip())
    return parts if all(map(barcodes.gtin, parts)) else [cell]


def reader(source: Path | BinaryIO, area: Area | None = None) -> Callable[[], list[Barcode]]:
    """Reads the photo's codes when first called, so that several collections share the work."""
    return cache(lambda: barcodes.read(decode(source, barcodes.READING_SIDE, area)))


def apply(
    recognized: Recognized,
    read: Callable[[], list[Barcode]],
    codes: KnownCodes,
    recognizer: Recognizer,
    top: int,
) -> Recognized:
    """The published schemes are there to be compared, so their answers are left alone."""
    pictured = recognized.answer
    if not codes.owners or not pictured.calibrated:
        return recognized._replace(answer=_cut(pictured, top))
    started = time.perf_counter()
    seen = [(barcode, _owners(barcode, codes)) for barcode in read()]
    answer, decisive = settle(pictured, seen, recognizer.index_view.class_ids)
    if answer is not pictured and _names_a_filtered_class(answer, recognizer):
        answer, decisive = _without_match(pictured), None
    if decisive:
        answer = _with_own_images(answer, recognizer)
    seconds = {**answer.seconds, "barcode": time.perf_counter() - started}
    found = [
        FoundBarcode(
            text=code.text[:LONGEST_TEXT], format=code.format, known=bool(owners), decided=code is decisive
        )
        for code, owners in seen
    ]
    return recognized._replace(answer=replace(_cut(answer, top), seconds=seconds), barcodes=found)


def _cut(answer: Answer, top: int) -> Answer:
    return replace(answer, classes=answer.classes[:top], images=answer.images[:top])


def settle(
    answer: Answer, seen: list[tuple[Barcode, frozenset[int]]], indexed: Container[int]
) -> tuple[Answer, Barcode | None]:
    """The answer, given each code in the photo with its classes; and the code that decided, if one did.

    `indexed` are the classes that have images.
    """
    coded = sorted(set().union(*(owners for _, owners in seen)))
    if not coded:
        return answer, None
    pictured = _pictured(answer, coded, indexed)
    # An unknown product number shows that there is something else in view. An unknown web address does not.
    is_alone = len(coded) == 1 and all(owners or not code.is_product_number for code, owners in seen)
    shows_unlabelled = answer.reason is None and answer.match_class is None
    if is_alone and not shows_unlabelled and (not pictured or coded[0] in pictured):
        decisive = next(code for code, owners in seen if owners)
        return _decided(answer, coded[0], decisive), decisive
    outlined = {answer.match_class, *(region.class_id for region in answer.regions)}
    candidates = list(dict.fromkeys([*pictured, *coded]))
    if (answer.reason is None and outlined.intersection(coded)) or shows_unlabelled or len(candidates) == 1:
        return answer, None
    return _one_of(answer, candidates), None


def _owners(barcode: Barcode, codes: KnownCodes) -> frozenset[int]:
    return frozenset().union(*(codes.owners.get(key, ()) for key in barcode.keys))


def _names_a_filtered_class(answer: Answer, recognizer: Recognizer) -> bool:
    view, named = recognizer.index_view, answer.candidates or [answer.match_class or 0]
    return view.owners is not view.labels and not np.isin(named, view.class_ids[view.present]).all()


def _without_match(answer: Answer) -> Answer:
    return replace(
        answer, match_class=None, match_image=None, reason="unconvincing", candidates=[], regions=[]
    )


def _pictured(answer: Answer, coded: list[int], indexed: Container[int]) -> list[int]:
    """The classes of which the picture takes it to be one. Empty if it has nothing against `coded`."""
    if answer.match_class is not None:
        return [answer.match_class]
    if answer.candidates or not answer.classes:
        return answer.candidates
    leader, scores = answer.classes[0], dict(answer.classes)
    # Of a class with no image, the picture can say nothing.
    is_far_ahead = all(pk in indexed and leader.score > TIMES_AS_LIKELY * scores.get(pk, 0) for pk in coded)
    return [leader.id] if leader.score >= (LEANING if is_far_ahead else LIKELY) else []


def _decided(answer: Answer, class_id: int, code: Barcode) -> Answer:
    regions = answer.regions if answer.match_class == class_id else []
    if not any(region.class_id == class_id for region in regions):
        (x1, y1), (x2, y2) = np.min(code.polygon, axis=0), np.max(code.polygon, axis=0)
        regions = [Region(class_id, 1.0, (x1, y1, x2, y2), code.polygon), *regions]
    # Only what is outlined beside it keeps its score. The code has ruled out the other guesses.
    outlined = {region.class_id for region in regions}
    others = [Ranked(pk, score * (pk in outlined)) for pk, score in answer.classes if pk != class_id]
    return replace(
        answer,
        match_class=class_id,
        reason=None,
        confidence=1.0,
        classes=[Ranked(class_id, 1.0), *sorted(others, key=lambda each: -each.score)],
        candidates=[],
        regions=regions,
    )


def _with_own_images(answer: Answer, recognizer: Recognizer) -> Answer:
    """The class's images come first, though the photo may show only a label, or the back of the pack."""
    view = recognizer.index_view
    own = view.image_ids[np.isin(view.owners, np.flatnonzero(view.class_ids == answer.match_class))].tolist()
    ranked = [each.id for each in answer.images if each.id in own] or own
    runner_up = max((each.score for each in answer.classes[1:]), default=0)
    others = [Ranked(pk, min(score, runner_up)) for pk, score in answer.images if pk not in own]
    images = [*(Ranked(pk, 1.0) for pk in ranked), *others]
    return replace(answer, match_image=ranked[0] if ranked else None, images=images)


def _one_of(answer: Answer, candidates: list[int]) -> Answer:
    share = 1 / len(candidates)
    others = [Ranked(pk, min(score, share)) for pk, score in answer.classes if pk not in candidates]
    return replace(
        _without_match(answer),
        reason="ambiguous",
        confidence=share,
        classes=[*(Ranked(pk, share) for pk in candidates), *others],
        candidates=candidates,
        images=[Ranked(pk, min(score, share)) for pk, score in answer.images],
    )
