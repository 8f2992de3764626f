"""Filters on classes and fields, written as "Brand=Arla", "Price>=5" or "Date<=1899-12-31"."""

import math
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

import numpy as np

from recognition.errors import UserError
from recognition.models import RecordField
from recognition.searching.columns import FieldColumn, Table
from recognition.text import clean_text

CLASS = "class"
IS, AT_LEAST, AT_MOST = "=", ">=", "<="
MAX_TEXT, MAX_FILTERS = 300, 50


class BadCriteria(UserError):
    """`part` is what is wrong: "q", "filter" or "sort"."""

    def __init__(self, part: str, message: str) -> None:
        super().__init__(message)
        self.part = part


@dataclass(frozen=True)
class Criteria:
    """What someone typed and ticked. It lists images, or narrows a search with a photo."""

    text: str = ""
    filters: tuple[str, ...] = ()

    @classmethod
    def of(cls, text: str = "", filters: Sequence[str] = ()) -> Criteria:
        if len(text) > MAX_TEXT:
            raise BadCriteria("q", f"Search with at most {MAX_TEXT} characters.")
        if len(filters) > MAX_FILTERS:
            raise BadCriteria("filter", f"Use at most {MAX_FILTERS} filters.")
        cleaned = dict.fromkeys(filter(None, map(clean_text, filters)))
        return cls(" ".join(clean_text(text).split()), tuple(cleaned))

    def __bool__(self) -> bool:
        return bool(self.text or self.filters)


ANYTHING = Criteria()


class Condition(NamedTuple):
    name: str
    sign: str
    value: str

    def __str__(self) -> str:
        return "".join(self)


def conditions(table: Table, filters: Sequence[str]) -> list[Condition]:
    """A field's name may itself hold a sign, so the longest name that fits is taken."""
    names = sorted([*table.fields, CLASS], key=len, reverse=True)

    def parsed(text: str) -> Condition:
        for name in names:
            rest = text[len(name) :].lstrip()
            for sign in (IS, AT_LEAST, AT_MOST):
                if text.startswith(name) and rest.startswith(sign):
                    return Condition(name, sign, rest.removeprefix(sign).strip())
        raise BadCriteria(
            "filter",
            f"“{text}” is not a filter here. Give a name, then =, >= or <=, then a value. "
            f"The names are {', '.join(dict.fromkeys([CLASS, *table.fields]))}.",
        )

    return list(map(parsed, filters))


def masks(table: Table, chosen: Sequence[Condition]) -> dict[str, np.ndarray]:
    """The rows that each name's conditions allow: any one of its values, within all of its bounds."""
    allowed: dict[str, np.ndarray] = defaultdict(lambda: np.ones(len(table), bool))
    for name in {each.name for each in chosen if each.sign == IS}:
        values = [each.value for each in chosen if (each.name, each.sign) == (name, IS)]
        field = table.fields.get(name)
        rows = (field.column if field else table.classes).rows_with(values)
        if field and field.is_ranged:
            for value in values:
                with suppress(ValueError):
                    low, high = _span(field, value)
                    rows |= (field.amounts >= low) & (field.amounts <= high)
        allowed[name] = rows
    for condition in chosen:
        if condition.sign != IS:
            allowed[condition.name] &= _within(table.fields.get(condition.name), condition)
    return dict(allowed)


def _within(field: FieldColumn | None, condition: Condition) -> np.ndarray:
    if field is None or not field.is_ranged:
        raise BadCriteria(
            "filter", f"“{condition.name}” holds neither numbers nor dates, so it has no range."
        )
    try:
        low, high = _span(field, condition.value)
    except ValueError:
        example = "1899 or 1899-12-31" if field.field.type == RecordField.Type.DATE else "12.5"
        raise BadCriteria("filter", f"Limit “{condition.name}” with a value such as {example}.") from None
    return field.amounts >= low if condition.sign == AT_LEAST else field.amounts <= high


def _span(field: FieldColumn, text: str) -> tuple[float, float]:
    """The least and the most that the text stands for, which differ for a year."""
    if field.field.type != RecordField.Type.DATE:
        if not math.isfinite(number := float(text)):
            raise ValueError(text)
        return number, number
    if len(text) <= 4:
        return date(int(text), 1, 1).toordinal(), date(int(text), 12, 31).toordinal()
    day = date.fromisoformat(text).toordinal()
    return day, day


def written(field: FieldColumn, amount: float) -> str:
    """As a filter takes it."""
    if field.field.type == RecordField.Type.DATE:
        return date.fromordinal(int(amount)).isoformat()
    return f"{amount:.15g}"
