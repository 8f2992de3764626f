"""What a list's headings and cells suggest: each field's type, the title, and whose values they are."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from recognition.records import parsing

Cells = Mapping[str, str]

# Lists have the odd "on request" among their prices.
MOST = 0.8
SAMPLE = 2000
BARCODE = re.compile(r"\b(ean|upc|gtin|isbn|bar ?code|qr|streckkod|strichcode)(\d\d?)?\b")
PRODUCT_CODE = re.compile(r"\b(sku|(article|item|part|product) ?(number|no|code|id))\b")
CODE = re.compile(r"\b(id|code|no|nr|ref|phone|zip|postcode|serial|(accession|inventory) number)\b")
PRICE = re.compile(r"\b(price|cost|rrp|msrp|pris|preis|prix|precio|prezzo|preço|prijs|cena|hinta)\b")
# Of several, the earlier wins.
TITLES = [
    re.compile(rf"((product|item|object|common|display|work) ?)?({words})( (en|english))?")
    for words in (
        "title|titel|titre|título|titolo|tittel",
        "name|namn|navn|naam|nom|nombre|nome|nazwa|nimi|bezeichnung|benämning|名称|商品名|название",
        "product|item|article|artikel|produkt",
    )
]
LOOKS_LIKE_CODE = re.compile(r"[0+]\d+|\d{8,}")


def settings(heading: str, cells: Iterable[str]) -> dict[str, Any]:
    """The attributes of a new field with this heading and these cells."""
    words, texts = _words(heading), list(dict.fromkeys(filter(None, cells)))
    kind = _type(words, texts)
    return {"type": kind, "is_barcode": bool(BARCODE.search(words)), **conventions(kind, texts)}


def conventions(kind: str, texts: Sequence[str]) -> dict[str, bool]:
    """How to read 1,299 and 03/04/2026, by the cells that can be read in only one way."""
    if kind in ("number", "money"):
        return {"decimal_comma": _has_decimal_comma(texts, kind == "money")}
    return {"day_first": _day_order(texts) >= 0} if kind == "date" else {}


def title(text_fields: Iterable[str]) -> str | None:
    names = list(text_fields)
    return next((name for pattern in TITLES for name in names if pattern.fullmatch(_words(name))), None)


def shared_columns(classes: Iterable[Sequence[Cells]]) -> set[str]:
    """The columns on which the rows of each class agree."""
    columns, varying = set[str](), set[str]()
    for rows in classes:
        here = {column for row in rows for column in row}
        columns |= here
        varying |= {column for column in here if len({row.get(column, "") for row in rows}) > 1}
    return columns - varying


def class_columns(classes: Sequence[Sequence[Cells]]) -> set[str]:
    """Given a row for every image of some classes, the columns that describe the classes themselves.

    Agreeing is not enough: with one painting by each artist, every column agrees. Either the table has a
    product's price or code, or several classes each repeat a value of their own.
    """
    shared = shared_columns(classes)
    if any(pattern.search(_words(name)) for name in shared for pattern in (PRICE, PRODUCT_CODE, BARCODE)):
        return shared
    repeated = [rows[0] for rows in classes if len(rows) > 1]
    return {column for column in shared if len({row.get(column, "") for row in repeated} - {""}) > 1}


def _words(heading: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).casefold()))


def _type(heading: str, texts: list[str]) -> str:
    sample = [text for text in texts[:SAMPLE] if any(map(str.isalnum, text))]

    def mostly(read: Callable[[str], object]) -> bool:
        return bool(sample) and sum(bool(read(text)) for text in sample) >= MOST * len(sample)

    if mostly(parsing.link):
        return "link"
    if any(pattern.search(heading) for pattern in (BARCODE, PRODUCT_CODE, CODE)):
        return "text"
    amounts = list(filter(None, map(parsing.amount, sample)))
    if PRICE.search(heading) and 2 * len(amounts) >= len(sample):
        return "money"
    if mostly(parsing.amount):
        if 2 * sum(each.has_currency for each in amounts) >= len(amounts):
            return "money"
        return "text" if any(map(LOOKS_LIKE_CODE.fullmatch, texts)) else "number"
    return "date" if mostly(parsing.date) else "text"


def _has_decimal_comma(texts: Sequence[str], is_money: bool) -> bool:
    votes, unclear = Counter[bool](), Counter[bool]()
    for text in texts[:SAMPLE]:
        found = parsing.amount(text)
        marks = re.findall(r"[.,](?=\d)", text)
        if not (found and marks):
            continue
        is_comma = marks[-1] == ","
        if found != parsing.amount(text, decimal_comma=True):
            unclear[is_comma] += 1
        else:
            votes[is_comma != (marks.count(marks[-1]) > 1)] += 1
    if votes:
        return votes[True] > votes[False]
    # A price seldom has three decimals, so the point in 1.299 kr marks thousands.
    return is_money and unclear[False] > unclear[True]


def _day_order(texts: Sequence[str]) -> int:
    """Below zero if more dates must have the month first than the day."""
    dates = filter(None, (parsing.YEAR_LAST.match(text) for text in texts))
    return sum((int(each[1]) > 12) - (int(each[3]) > 12) for each in dates)
