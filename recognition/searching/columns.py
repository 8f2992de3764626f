"""A collection's searchable images as columns in memory, where filtering and counting take moments.

They are read again whenever the collection's revision has risen.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, lru_cache

import numpy as np

from recognition.models import Collection, RecordField

TABLES_KEPT = 64
NONE = -1
RANGED = (RecordField.Type.NUMBER, RecordField.Type.MONEY, RecordField.Type.DATE)
ACCENTS, DIGITS = re.compile("[\u0300-\u036f]"), re.compile("[0-9]+")


def folded(text: str) -> str:
    """Without capitals and accents."""
    return text.lower() if text.isascii() else ACCENTS.sub("", unicodedata.normalize("NFD", text.casefold()))


@dataclass(frozen=True, eq=False)
class Column:
    """`codes` has each row's place in `texts`, which are distinct, or `NONE`."""

    texts: list[str]
    codes: np.ndarray

    @classmethod
    def of(cls, texts: Iterable[str], places: np.ndarray) -> Column:
        """`places` has each row's place in `texts`, which may repeat, or `NONE`."""
        distinct: dict[str, int] = {}
        codes = [distinct.setdefault(text, len(distinct)) for text in texts]
        return cls(list(distinct), _spread(np.array(codes, np.int32), places, NONE))

    def rows_with(self, texts: Iterable[str]) -> np.ndarray:
        """A mask. Capitals and accents do not count, unless the column has the text just as it is given."""
        chosen = np.zeros(len(self.texts), bool)
        for text in texts:
            alike = np.flatnonzero(self._folded == folded(text))
            chosen[[code for code in alike if self.texts[code] == text] or alike] = True
        return _spread(chosen, self.codes, False)

    def rows_containing(self, part: str) -> np.ndarray:
        return _spread(np.strings.find(self._folded, folded(part)) >= 0, self.codes, False)

    @cached_property
    def ranks(self) -> np.ndarray:
        """Each row's place in the alphabet, in which "2" comes before "10". NaN for none."""
        padded = [DIGITS.sub(lambda digits: digits[0].zfill(20), text) for text in self._folded.tolist()]
        order = np.array(sorted(range(len(padded)), key=padded.__getitem__), np.int64)
        return _spread(np.argsort(order).astype(float), self.codes, np.nan)

    @cached_property
    def _folded(self) -> np.ndarray:
        return np.array([folded(text) for text in self.texts], np.dtypes.StringDType())


@dataclass(frozen=True, eq=False)
class FieldColumn:
    """For each row, its own value or else its class's. `amounts` has numbers, or dates as day numbers."""

    field: RecordField
    column: Column
    value_ids: np.ndarray
    amounts: np.ndarray
    repeats: bool
    """Whether its values tend to be shared, as a brand is and a description is not."""
    of_classes: bool

    @property
    def is_ranged(self) -> bool:
        return self.field.type in RANGED


@dataclass(frozen=True, eq=False)
class Table:
    """A row an image, in order of id. An unlabelled one has a class id of 0."""

    image_ids: np.ndarray
    class_ids: np.ndarray
    names: Column
    classes: Column
    fields: dict[str, FieldColumn]

    def __len__(self) -> int:
        return len(self.image_ids)

    @property
    def columns(self) -> list[Column]:
        return [self.names, self.classes, *(each.column for each in self.fields.values())]

    @cached_property
    def subjects(self) -> np.ndarray:
        """A number for each class, and for each unlabelled image."""
        return np.where(self.class_ids, self.classes.codes, len(self.classes.texts) + np.arange(len(self)))

    @cached_property
    def titles(self) -> Column:
        """The title field, or else the class's name, or else the file's."""
        titled = [each.column for each in self.fields.values() if each.field.is_title]
        texts: list[str] = []
        places = np.full(len(self), NONE)
        for column in (self.names, self.classes, *titled):
            places = np.where(column.codes == NONE, places, column.codes + len(texts))
            texts += column.texts
        return Column.of(texts, places)

    def by_row(self, image_ids: np.ndarray, values: np.ndarray, missing: float) -> np.ndarray:
        """Puts the values of these images in the order of the rows."""
        return _spread(values, _places(self.image_ids, image_ids), missing)


@dataclass
class _Slot:
    entry: tuple[int, Table] | None = None


@lru_cache(maxsize=TABLES_KEPT)
def _slot(pk: int, created_at: datetime) -> _Slot:
    return _Slot()


def table_of(collection: Collection) -> Table:
    revision = Collection.objects.filter(pk=collection.pk).values_list("revision", flat=True).first() or 0
    slot = _slot(collection.pk, collection.created_at)
    entry = slot.entry
    if entry is None or entry[0] != revision:
        entry = slot.entry = revision, _read(collection)
    return entry[1]


def _read(collection: Collection) -> Table:
    images = sorted(collection.images.searchable().values_list("pk", "image_class", "name"))
    image_ids, class_ids = _ids(images, 0), _ids(images, 1)
    classes = list(collection.classes.order_by().values_list("pk", "name"))
    return Table(
        image_ids,
        class_ids,
        names=Column.of((row[2] for row in images), np.arange(len(images))),
        classes=Column.of((row[1] for row in classes), _places(class_ids, _ids(classes, 0))),
        fields={field.name: _read_field(field, image_ids, class_ids) for field in collection.fields.all()},
    )


def _read_field(field: RecordField, image_ids: np.ndarray, class_ids: np.ndarray) -> FieldColumn:
    values = list(field.values.values_list("pk", "image", "image_class", "text", "number", "date"))
    own, inherited = _places(image_ids, _ids(values, 1)), _places(class_ids, _ids(values, 2))
    places = np.where(own == NONE, inherited, own)
    column = Column.of((row[3] for row in values), places)
    amounts = np.array([date.toordinal() if date else number for *_, number, date in values], float)
    return FieldColumn(
        field,
        column,
        value_ids=_spread(_ids(values, 0), places, 0),
        amounts=_spread(amounts, places, np.nan),
        repeats=len(column.texts) <= 0.75 * len(values),
        of_classes=bool((inherited != NONE).any()),
    )


def _ids(rows: Sequence[tuple], place: int) -> np.ndarray:
    return np.array([row[place] or 0 for row in rows], np.int64)


def _places(wanted: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Where each wanted id last is in `among`, or `NONE`. An id of 0 is never found."""
    order = np.argsort(among, kind="stable")
    places = _spread(order, np.searchsorted(among[order], wanted, side="right") - 1, NONE)
    return np.where((_spread(among, places, 0) == wanted) & (wanted != 0), places, NONE)


def _spread(values: np.ndarray, places: np.ndarray, missing: float) -> np.ndarray:
    """`values[places]`, with `missing` where the place is `NONE`."""
    spread: np.ndarray = np.append(values, np.array(missing, values.dtype))[places]
    return spread
