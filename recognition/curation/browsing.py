"""Finding images and classes by their names, in a few queries however many there are."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet

from recognition import fulltext, records
from recognition.models import Box, Collection, FieldValue, Image, ImageClass, Role
from recognition.text import clean_text

SHELVES = {"": "All images", "none": "Unlabelled", "test": "Test set", "trash": "Trash"}
MAX_WORDS, MAX_WORD = 10, 300


@dataclass(frozen=True)
class ImageFilter:
    """The images of a class, or else of one of `SHELVES`, that have all the words of `text`."""

    collection: Collection
    shelf: str = ""
    image_class: ImageClass | None = None
    text: str = ""

    def ids(self) -> QuerySet[Image, int]:
        """Paging sorts these alone, which an index holds, and then fetches one page's rows."""
        order = ("-trashed_at", "pk") if self.shelf == "trash" else ("pk",)
        return self._matching(self._on_shelf()).order_by(*order).values_list("pk", flat=True)

    def neighbours(self, image: Image) -> tuple[int | None, int | None]:
        ids = self.ids().order_by("pk")
        return ids.filter(pk__lt=image.pk).last(), ids.filter(pk__gt=image.pk).first()

    def _on_shelf(self) -> QuerySet[Image]:
        images = self.collection.images
        if self.shelf == "trash":
            return images.filter(trashed_at__isnull=False)
        if self.shelf == "test":
            return images.live().filter(role=Image.Role.TEST)
        if self.image_class or self.shelf == "none":
            return images.searchable().filter(image_class=self.image_class)
        return images.searchable()

    def _matching(self, images: QuerySet[Image]) -> QuerySet[Image]:
        for word in _words(self.text):
            classes = self.collection.classes.filter(_has("name", word))
            values = _values_with(word)
            in_fields = Q(pk__in=values.values("image")) | Q(image_class__in=values.values("image_class"))
            images = images.filter(
                _has("name", word) | _has("path", word) | Q(image_class__in=classes) | in_fields
            )
        return images


@dataclass(frozen=True)
class ImageCounts:
    shelves: dict[str, int]
    classes: dict[int | None, int]


def role_to_see(shelf: str | None) -> Role:
    return Role.EDITOR if shelf == "trash" else Role.VIEWER


def count_images(collection: Collection) -> ImageCounts:
    rows = collection.images.values_list("trashed_at", "role", "image_class").annotate(size=Count("*"))
    shelves, classes = Counter[str](), {}
    for trashed_at, role, class_id, size in rows:
        shelf = "trash" if trashed_at else "test" if role == Image.Role.TEST else ""
        shelves[shelf] += size
        if not shelf:
            classes[class_id] = size
    shelves["none"] = classes.get(None, 0)
    return ImageCounts({shelf: shelves[shelf] for shelf in SHELVES}, classes)


def classes_matching(collection: Collection, text: str) -> QuerySet:
    """By name or title. Each has its `title`, or its name in place of one, and they are in that order."""
    classes, has_titles = collection.classes.all(), collection.fields.filter(is_title=True).exists()
    titled = (
        records.titled(classes).order_by("title", "name") if has_titles else classes.annotate(title=F("name"))
    )
    return titled.filter(*(_has("name", word) | _has("title", word) for word in _words(text)))


def classes_by_record(collection: Collection, text: str) -> QuerySet[ImageClass]:
    """Those that have each word in their name or in a value."""
    return collection.classes.filter(
        *(_has("name", word) | Q(pk__in=_values_with(word).values("image_class")) for word in _words(text))
    )


def load_images(ids: Sequence[int]) -> list[Image]:
    """The images in this order, each with its class and `has_boxes`."""
    rows = Image.objects.select_related("image_class").defer("fingerprint")
    found = rows.annotate(has_boxes=Exists(Box.objects.filter(image=OuterRef("pk")))).in_bulk(ids)
    return [found[pk] for pk in ids if pk in found]


def _values_with(word: str) -> QuerySet[FieldValue]:
    return FieldValue.objects.filter(pk__in=fulltext.having(FieldValue, word, prefix=True))


def _words(text: str) -> list[str]:
    return [word[:MAX_WORD] for word in clean_text(text).split()[:MAX_WORDS]]


def _has(field: str, word: str) -> Q:
    # SQLite's LIKE knows the capitals of ASCII alone.
    if word.isascii() or word.lower() == word.upper():
        return Q(**{f"{field}__icontains": word})
    return Q(**{f"{field}__iregex": re.escape(word)})
