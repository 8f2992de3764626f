"""Cleaning the text that users give, and wording counts."""

import re
import unicodedata

SURROGATE = re.compile("[\ud800-\udfff]")


def clean_text(text: str) -> str:
    """Text that any database stores, in NFC: macOS keeps accents apart from their letters."""
    storable = SURROGATE.sub("\ufffd", text).replace("\0", "").replace("\xa0", " ")
    return unicodedata.normalize("NFC", storable).strip()


def is_storable(path: str) -> bool:
    """False for a name on disk that is not UTF-8, which no database can hold."""
    return not SURROGATE.search(path)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith(("s", "x")) else "s")
