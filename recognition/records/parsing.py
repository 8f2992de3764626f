"""Reads numbers, prices, dates and links as people write them in lists."""

import datetime
import re
import unicodedata
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.core.validators import URLValidator

CURRENCY_WORDS = (
    "kr kr. zł kč ft lei лв руб руб. грн rs rs. rp rm fr fr. sfr r 円 元 원 euro euros "
    "aed ars aud bgn brl cad chf clp cny cop czk dkk egp eur gbp hkd huf idr ils inr isk jpy kes krw mxn "
    "myr ngn nok nzd php pkr pln ron rub sar sek sgd thb try twd uah usd vnd zar"
)
CURRENCIES = frozenset(CURRENCY_WORDS.split())
AMOUNT = re.compile(
    r"(?P<sign>[-+]?)(?P<before>[^\d\s.,+-]{1,5}(?:(?<=\w)\.)?)?? ?(?P<inner_sign>-?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]{0,30}\d)?)(?P<whole>[.,:]-)? ?(?P<after>[^\d\s]{1,5})?",
)
GROUPED = re.compile(r"\d+|[1-9]\d{0,2}([.,' ])(?:\d{3}\1)*\d{3}|[1-9]\d?,(?:\d\d,)+\d{3}")
EITHER_MARK = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")

MONTH_NAMES = "january february march april may june july august september october november december"
MONTHS = {
    name[:length]: number for number, name in enumerate(MONTH_NAMES.split(), 1) for length in (3, 4, None)
}
TIME = re.compile(r"[ T]\d\d?:\d\d(:\d\d(\.\d+)?)? ?(Z|[AP]M|[+-]\d\d:?\d\d)?$", re.IGNORECASE)
YEAR_FIRST = re.compile(r"(\d{4})(?:([-/.])(\d\d?)(?:\2(\d\d?))?)?")
YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4})")
NAMED_MONTH = re.compile(
    r"(?:(\d\d?)(?:st|nd|rd|th|\.)?[ -])?([a-z]+)\.?[ -](?:(\d\d?)(?:st|nd|rd|th)?,? )?(\d{4})", re.IGNORECASE
)


class Amount(NamedTuple):
    value: float
    has_currency: bool


def amount(text: str, decimal_comma: bool = False) -> Amount | None:
    """`decimal_comma` only settles a case such as 1,299: any other number shows which mark it uses."""
    plain = unicodedata.normalize("NFKC", text).translate(str.maketrans("−–’", "--'"))
    if not (parts := AMOUNT.fullmatch(plain)):
        return None
    units = [unit for unit in (parts["before"], parts["after"]) if unit]
    if not all(map(_is_currency, units)) and units != ["%"]:
        return None
    digits = parts["digits"]
    mark = _decimal_mark(digits, decimal_comma, bool(parts["whole"]))
    whole, _, fraction = digits.rpartition(mark) if mark else (digits, "", "")
    if not GROUPED.fullmatch(whole or "0") or not (fraction or "0").isdecimal():
        return None
    value = float(f"{re.sub(r'\D', '', whole)}.{fraction or 0}")
    is_negative = "-" in (parts["sign"], parts["inner_sign"])
    return Amount(-value if is_negative else value, bool(parts["whole"]) or units not in ([], ["%"]))


def _is_currency(unit: str) -> bool:
    """A sign may follow a country's letters, as in R$ and US$."""
    return unit.casefold() in CURRENCIES or (len(unit) <= 3 and unicodedata.category(unit[-1]) == "Sc")


def _decimal_mark(digits: str, decimal_comma: bool, is_whole: bool) -> str:
    marks = re.findall(r"[.,]", digits)
    if is_whole or not marks or marks.count(marks[-1]) > 1:
        return ""
    if EITHER_MARK.fullmatch(digits) and (marks[-1] == ",") != decimal_comma:
        return ""
    return str(marks[-1])


def date(text: str, day_first: bool = True) -> datetime.date | None:
    """A year or a month stands for its first day. `day_first` only settles a case such as 03/04/2026."""
    text = TIME.sub("", text)
    if found := YEAR_FIRST.fullmatch(text):
        return _date(found[1], found[3] or 1, found[4] or 1)
    if found := YEAR_LAST.fullmatch(text):
        first, _, second, year = found.groups()
        day, month = (first, second) if day_first else (second, first)
        return _date(year, month, day) or _date(year, day, month)
    if (found := NAMED_MONTH.fullmatch(text)) and found[2].casefold() in MONTHS:
        return _date(found[4], MONTHS[found[2].casefold()], found[1] or found[3] or 1)
    return None


def _date(year: str, month: str | int, day: str | int) -> datetime.date | None:
    try:
        return datetime.date(int(year), int(month), int(day))
    except ValueError:
        return None


def link(text: str) -> str | None:
    """The web address that the text stands for."""
    address = f"https://{text}" if text.startswith("www.") else text
    try:
        URLValidator(schemes=["http", "https"])(address)
    except ValidationError:
        return None
    return address
