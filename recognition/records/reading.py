"""The fields, titles and covers of classes and images. With `public`, private fields are left out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import batched, zip_longest
from typing import Any

from django.db.models import (
    Case,
    Exists,
    Expression,
    OuterRef,
    Prefetch,
    Q,
    QuerySet,
    Subquery,
    TextField,
    When,
    prefetch_related_objects,
)
from django.db.models.functions import Coalesce

from recognition.models import Collection, FieldValue, Image, ImageClass, RecordField

IDS_PER_QUERY = 10_000

Ids = Iterable[int | None]
Records = dict[int, list[FieldValue]]
"""Each one's values, in the order of the fields. An id that has none gives an empty list."""


def fields(collection: Collection, public: bool = False) -> QuerySet[RecordField]:
    return collection.fields.filter(public=True) if public else collection.fields.all()


def of_classes(class_ids: Ids, public: bool = False) -> Records:
    return _owned(_values(public), class_ids)[0]


def of_images(image_ids: Ids, public: bool = False) -> Records:
    """Their own values, and for the other fields their classes'."""
    return _with_inherited(_values(public), image_ids)


def own_values(class_ids: Ids, image_ids: Ids, public: bool = False) -> tuple[Records, Records]:
    """Of the classes and of the images, in one query, with nothing inherited."""
    return _owned(_values(public), class_ids, image_ids)


def overridden(inherited: Iterable[FieldValue], own: Iterable[FieldValue]) -> list[FieldValue]:
    by_field = {value.field_id: value for value in (*inherited, *own)}
    return [by_field[field_id] for field_id in sorted(by_field)]


def of_image(image: Image) -> list[FieldValue]:
    """Needs no query for an image from `prefetched`."""
    prefetch_related_objects([image], *_prefetches())
    inherited = image.image_class.field_values.all() if image.image_class else ()
    return overridden(inherited, image.field_values.all())


def prefetched(images: QuerySet[Image]) -> QuerySet[Image]:
    return images.select_related("image_class").prefetch_related(*_prefetches())


def prefetch(path: str) -> Prefetch:
    """For a path that ends in `field_values`."""
    return Prefetch(path, _values(public=False))


def title_in(values: Iterable[FieldValue]) -> str:
    return next((value.text for value in values if value.field.is_title), "")


def as_extra(values: Iterable[FieldValue]) -> dict[str, str]:
    return {value.field.name: value.text for value in values}


def class_titles(class_ids: Ids, public: bool = False) -> dict[int, str]:
    """Only of those that have a title. The others go by their names."""
    found, _ = _owned(_values(public).filter(field__is_title=True), class_ids)
    return {pk: values[0].text for pk, values in found.items()}


def image_titles(image_ids: Ids, public: bool = False) -> dict[int, str]:
    """Only of those that have a title, or inherit one."""
    found = _with_inherited(_values(public).filter(field__is_title=True), image_ids)
    return {pk: values[0].text for pk, values in found.items() if values}


def title_of_class(ref: str = "pk") -> Subquery:
    """For annotating rows whose `ref` is a class's id. Null where the class has no title."""
    return Subquery(FieldValue.objects.filter(image_class=OuterRef(ref), field__is_title=True).values("text"))


def titled(classes: QuerySet[ImageClass]) -> QuerySet:
    """Each with a `title`, which is its name if it has none."""
    return classes.annotate(title=Coalesce(title_of_class(), "name", output_field=TextField()))


def covers(class_ids: Ids) -> dict[int, int]:
    """The image that stands for each class that has one."""
    classes = ImageClass.objects.order_by().annotate(picture=cover_of_class()).values_list("pk", "picture")
    return {pk: image for part in _parts(class_ids) for pk, image in classes.filter(pk__in=part) if image}


def cover_of_class() -> Expression:
    """For annotating classes: the chosen image while it is in the class, or else the first that was imported.

    A searched photo that was added to the class, which has no path, is a cover only if it is chosen.
    """
    own = Image.objects.searchable().filter(collection=OuterRef("collection"), image_class=OuterRef("pk"))
    return Coalesce(
        Subquery(own.filter(pk=OuterRef("cover")).values("pk")),
        Subquery(own.exclude(path="").order_by("pk").values("pk")[:1]),
    )


def images_with(field: RecordField, **lookups: Any) -> Q:
    """For filtering images by their own or inherited value, as in `images_with(price, number__lte=5)`."""
    matching, own = field.values.filter(**lookups), field.values.filter(image__isnull=False)
    inherits = Q(image_class__in=matching.filter(image=None).values("image_class"))
    return Q(pk__in=own.filter(**lookups).values("image")) | (inherits & ~Q(pk__in=own.values("image")))


def value_of_image(field: RecordField, column: str = "text") -> Expression:
    """For annotating images with the `text`, `number` or `date` of their own or inherited value."""
    own = field.values.filter(image=OuterRef("pk"))
    inherited = field.values.filter(image_class=OuterRef("image_class"))
    return Case(When(Exists(own), Subquery(own.values(column))), default=Subquery(inherited.values(column)))


def _values(public: bool) -> QuerySet[FieldValue]:
    values = FieldValue.objects.select_related("field").order_by("field_id")
    return values.filter(field__public=True) if public else values


def _prefetches() -> list[Prefetch]:
    return [prefetch("field_values"), prefetch("image_class__field_values")]


def _parts(ids: Ids) -> Iterator[tuple[int, ...]]:
    return batched({pk for pk in ids if pk}, IDS_PER_QUERY, strict=False)


def _owned(values: QuerySet[FieldValue], class_ids: Ids, image_ids: Ids = ()) -> tuple[Records, Records]:
    classes: Records = defaultdict(list)
    images: Records = defaultdict(list)
    for some_classes, some_images in zip_longest(_parts(class_ids), _parts(image_ids), fillvalue=()):
        for value in values.filter(Q(image_class__in=some_classes) | Q(image__in=some_images)):
            (images[value.image_id] if value.image_id else classes[value.image_class_id or 0]).append(value)
    return classes, images


def _with_inherited(values: QuerySet[FieldValue], image_ids: Ids) -> Records:
    images = Image.objects.values_list("pk", "image_class")
    classes = {pk: class_id for part in _parts(image_ids) for pk, class_id in images.filter(pk__in=part)}
    inherited, own = _owned(values, classes.values(), classes)
    return defaultdict(list, {pk: overridden(inherited[of or 0], own[pk]) for pk, of in classes.items()})
