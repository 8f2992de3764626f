"""The images or classes that fit some words and filters: in order, a page at a time, with their facets."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal

import numpy as np
from pydantic import Field

from recognition import records
from recognition.models import Collection, Image, RecordField
from recognition.models.results import Schema
from recognition.searching import filters
from recognition.searching.columns import NONE, Column, Table, table_of
from recognition.searching.filters import AT_LEAST, AT_MOST, CLASS, IS, BadCriteria, Criteria
from recognition.searching.words import Hit, Hits, Words, is_description

FACET_VALUES = 40
TITLE, ADDED = "title", "added"
# The score of a picture that fits its words as well as any does.
FULL_SCORE = 0.15

Group = Literal["image", "class", "auto"]


class Item(Schema):
    id: int = Field(description="The image's.")
    name: str = Field(description="The file's name as imported.")
    title: str
    class_name: str | None = Field(validation_alias="class", serialization_alias="class")
    class_id: int | None
    width: int
    height: int
    extra: dict[str, str] = Field(description="Its fields.")
    found_by: Literal["text", "picture"] = Field(description="`text` is a name or a field.")
    score: float = Field(description="1 for `text`. For `picture` it ranks, and is no probability.")
    image_count: int = Field(description="How many of the images that were found it stands for.")


class FacetValue(Schema):
    value: str
    title: str
    count: int = Field(description="What choosing it would find, with the filters on other fields.")
    chosen: bool


class Facet(Schema):
    name: str
    values: list[FacetValue] = Field(description="Those chosen, then the commonest.")


class Range(Schema):
    name: str
    type: str
    lowest: str | None = Field(description="Under the filters on other fields.")
    highest: str | None
    at_least: str | None
    at_most: str | None


class Listing(Sequence[Item]):
    """`sort` is a field's name, "title" or "added", with "-" before it to reverse. Empty is best first.

    With `group` "class", a class is listed and counted once. "auto" does so if classes have fields.
    """

    def __init__(
        self,
        collection: Collection,
        criteria: Criteria,
        sort: str = "",
        group: Group = "image",
        words: Words | None = None,
    ) -> None:
        self.collection, self.criteria = collection, criteria
        self.table = table = table_of(collection)
        self.conditions = filters.conditions(table, criteria.filters)
        self._masks, self._keys = filters.masks(table, self.conditions), _sort_keys(table, sort)
        self.hits: Hits = (words or Words(criteria.text)).hits(collection, table)
        has_records = any(field.of_classes for field in table.fields.values())
        self.is_grouped = group == "class" or (group == "auto" and has_records)

    def __len__(self) -> int:
        return len(self._listed)

    def __getitem__(self, part: slice) -> list[Item]:  # type: ignore[override]
        """Images that were deleted a moment ago are left out."""
        rows = self._listed[part]
        if not len(rows):
            return []
        ids = self._shown_images(rows)
        found = Image.objects.filter(pk__in=ids).values(
            "id", "name", "width", "height", "image_class", "image_class__name"
        )
        images, values = {each["id"]: each for each in found}, records.of_images(ids)
        subjects, titles = self.table.subjects, self.table.titles
        sizes = np.bincount(subjects[self._allowed()])[subjects[rows]] if self.is_grouped else [1] * len(rows)
        return [
            Item(
                id=pk,
                name=image["name"],
                width=image["width"],
                height=image["height"],
                title=titles.texts[titles.codes[np.searchsorted(self.table.image_ids, pk)]],
                class_name=image["image_class__name"],
                class_id=image["image_class"],
                extra=records.as_extra(values[pk]),
                found_by="text" if self.hits.kinds[row] <= Hit.PARTS else "picture",
                score=self._score(row),
                image_count=size,
            )
            for row, pk, size in zip(rows, ids, sizes, strict=True)
            if (image := images.get(pk))
        ]

    @property
    def strength(self) -> tuple[int, float]:
        """Of the first item: sorting collections by it puts the best first."""
        return self.hits.kinds[self._listed[0]], -self._scores[self._listed[0]]

    @property
    def lacks_network(self) -> bool:
        return self.hits.scores is None and is_description(self.criteria.text)

    @property
    def can_group(self) -> bool:
        return bool((np.bincount(self.table.subjects) > 1).any())

    def ranked(self, top: int) -> tuple[list[tuple[int, float]], list[tuple[int, float]]]:
        """The first classes and the first images, as ids and scores."""
        rows, class_ids = self._listed, self.table.class_ids
        labelled = rows[class_ids[rows] > 0]
        firsts = labelled[np.sort(np.unique(class_ids[labelled], return_index=True)[1])]
        return (
            [(int(class_ids[row]), self._score(row)) for row in firsts[:top]],
            [(int(self.table.image_ids[row]), self._score(row)) for row in rows[:top]],
        )

    def photo_candidates(self) -> np.ndarray:
        """The ids of the images to compare a photo with: those found by name or field, if any are."""
        allowed = self._allowed()
        written = allowed & (self.hits.kinds <= Hit.PARTS)
        ids: np.ndarray = self.table.image_ids[written if written.any() else allowed]
        return ids

    def facets(self) -> list[Facet]:
        """For the classes, and for each field of text whose values repeat or that has a filter."""
        fields, chosen = self.table.fields, {each.name for each in self.conditions if each.sign == IS}
        offered = [
            name
            for name, each in fields.items()
            if each.field.type == RecordField.Type.TEXT and each.repeats and not each.field.is_title
        ]
        if CLASS not in fields and self.can_group and not self.is_grouped:
            offered.insert(0, CLASS)
        facets = map(self._facet, dict.fromkeys([*offered, *sorted(chosen)]))
        return [facet for facet in facets if facet.values]

    def ranges(self) -> list[Range]:
        bounds, ranges = {(name, sign): value for name, sign, value in self.conditions}, []
        for name, field in self.table.fields.items():
            if not field.is_ranged or (field.field.is_barcode and name not in self._masks):
                continue
            amounts = field.amounts[self._allowed(despite=name) & ~np.isnan(field.amounts)]
            if len(amounts) or name in self._masks:
                ranges.append(
                    Range(
                        name=name,
                        type=field.field.type,
                        lowest=filters.written(field, amounts.min()) if len(amounts) else None,
                        highest=filters.written(field, amounts.max()) if len(amounts) else None,
                        at_least=bounds.get((name, AT_LEAST)),
                        at_most=bounds.get((name, AT_MOST)),
                    )
                )
        return ranges

    def _allowed(self, despite: str = "") -> np.ndarray:
        masks = [mask for name, mask in self._masks.items() if name != despite]
        allowed: np.ndarray = np.logical_and.reduce([self.hits.kinds < Hit.NONE, *masks])
        return allowed

    @cached_property
    def _scores(self) -> np.ndarray:
        return np.zeros(len(self.table)) if self.hits.scores is None else self.hits.scores

    def _score(self, row: int) -> float:
        if self.hits.kinds[row] <= Hit.PARTS:
            return 1
        return round(float(np.clip(self._scores[row] / FULL_SCORE, 0, 0.99)), 4)

    @cached_property
    def _listed(self) -> np.ndarray:
        """The rows in order. However they are sorted, those found by picture come after the others."""
        rows = np.flatnonzero(self._allowed())
        kinds = self.hits.kinds[rows]
        keys = [-self._scores[rows], kinds]
        if self._keys is not None:
            keys += [self._keys[rows], kinds > Hit.PARTS]
        rows = rows[np.lexsort(keys)]
        if self.is_grouped:
            rows = rows[np.sort(np.unique(self.table.subjects[rows], return_index=True)[1])]
        return rows

    def _shown_images(self, rows: np.ndarray) -> list[int]:
        """A class is shown by its cover, unless another of its images is why it is listed here."""
        table, kinds, ids = self.table, self.hits.kinds, self.table.image_ids[rows].tolist()
        if not self.is_grouped:
            return list(ids)
        class_ids, allowed = table.class_ids[rows].tolist(), self._allowed()
        covers = records.covers(class_ids)
        for place, (row, class_id) in enumerate(zip(rows, class_ids, strict=True)):
            for cover in np.flatnonzero(table.image_ids == covers.get(class_id, 0)):
                if allowed[cover] and kinds[cover] == kinds[row] <= Hit.PARTS:
                    ids[place] = covers[class_id]
        return list(ids)

    def _facet(self, name: str) -> Facet:
        field = self.table.fields.get(name)
        column = field.column if field else self.table.classes
        counts = self._counts(column, self._allowed(despite=name))
        chosen = {
            value: self._count(self._allowed(despite=name) & column.rows_with([value]))
            for each, sign, value in self.conditions
            if (each, sign) == (name, IS)
        }
        commonest = np.argsort(-counts, kind="stable")[: min(FACET_VALUES, np.count_nonzero(counts))]
        values = chosen | {column.texts[code]: int(counts[code]) for code in commonest}
        titles = {} if field else self._class_titles(list(values))
        return Facet(
            name=name,
            values=[
                FacetValue(value=value, title=titles.get(value) or value, count=count, chosen=value in chosen)
                for value, count in values.items()
            ],
        )

    def _counts(self, column: Column, rows: np.ndarray) -> np.ndarray:
        rows = rows & (column.codes != NONE)
        codes, size = column.codes[rows], max(len(column.texts), 1)
        if self.is_grouped:
            codes = np.unique(self.table.subjects[rows].astype(np.int64) * size + codes) % size
        return np.bincount(codes, minlength=size)

    def _count(self, rows: np.ndarray) -> int:
        return len(np.unique(self.table.subjects[rows])) if self.is_grouped else int(rows.sum())

    def _class_titles(self, names: list[str]) -> dict[str, str | None]:
        classes = self.collection.classes.filter(name__in=names).annotate(shown=records.title_of_class())
        return dict(classes.values_list("name", "shown"))


def _sort_keys(table: Table, sort: str) -> np.ndarray | None:
    """A key for each row. Those with no value have NaN, which sorts last either way."""
    if not sort:
        return None
    name = sort if sort in table.fields else sort.removeprefix("-")
    if field := table.fields.get(name):
        keys = field.amounts if field.is_ranged else field.column.ranks
    elif name in (TITLE, ADDED):
        keys = table.titles.ranks if name == TITLE else table.image_ids
    else:
        raise BadCriteria("sort", f"Sort by one of {', '.join([TITLE, ADDED, *table.fields])}.")
    return keys if name == sort else -keys
