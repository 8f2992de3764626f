"""Text in a regional encoding does not say which. The user is shown the readings and picks one."""

import re
import unicodedata
from contextlib import suppress

from recognition.sources.options import Ambiguous, Choice, ImportQuestion, ImportRefused

ZIP_ENCODINGS = {
    "cp850": "Western European",
    "cp852": "Central European",
    "cp866": "Cyrillic",
    "cp932": "Japanese",
    "gbk": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "cp949": "Korean",
    "cp737": "Greek",
    "cp857": "Turkish",
    "cp862": "Hebrew",
    "cp720": "Arabic",
    "cp874": "Thai",
    "cp1252": "Western European (Windows)",
    "cp1251": "Cyrillic (Windows)",
}
TABLE_ENCODINGS = {
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp932": "Japanese",
    "gbk": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "cp949": "Korean",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp874": "Thai",
    "mac_roman": "Western European (Mac)",
    "cp850": "Western European (DOS)",
}
# Symbols where people write them: beside a number, or not inside a word.
USUAL_SYMBOL = re.compile(
    r"[£€¥](?=[ \xa0]?\d)|(?<=[\d \xa0])[£€¢°×½¼¾](?![^\W\dCF])|’(?=[st]\b)"
    r"|(?<![^\W\d])[“„‘«©–—\xa0]|[”’»…®™–—](?![^\W\d])"
)


def decode_as(data: bytes, encoding: str, what: str) -> str:
    try:
        return data.decode(encoding)
    except LookupError as error:
        raise ImportRefused(f"There is no encoding called “{encoding}”.") from error
    except UnicodeError as error:
        raise ImportRefused(f"{what} cannot be read as {encoding}. Choose another encoding.") from error


def ask_encoding(option: str, text: str, lines: list[bytes], encodings: dict[str, str]) -> Ambiguous:
    sample = b"\n".join([line for line in lines if not line.isascii()][:200])
    readings: dict[str, str] = {}
    for encoding in encodings:
        with suppress(UnicodeError):
            readings[encoding] = sample.decode(encoding)
    choices = [
        Choice(value=encoding, label=encodings[encoding], example=_example(readings[encoding]))
        for encoding in sorted(readings, key=lambda encoding: _mojibake_score(readings[encoding]))
    ]
    return Ambiguous(ImportQuestion(option=option, text=text, choices=choices))


def _example(reading: str) -> str:
    pieces = (piece.strip()[:40] for piece in re.split(r"[\n/,;\t]", reading) if not piece.isascii())
    return ", ".join(list(dict.fromkeys(pieces))[:3])


def _mojibake_score(reading: str) -> int:
    """Counts what a wrong reading is full of: symbols, mixed scripts, capitals and accents in a row."""
    count = sum(not (char.isascii() or char.isalpha()) for char in USUAL_SYMBOL.sub("", reading))
    count += len(re.findall(r"\b[^\W\d\0-\x7f\u0800-\uffff](?=\d+[.,]\d\d\b)", reading))  # Ł1.99
    for word in re.findall(r"[^\W\d_]+", reading):
        scripts = {unicodedata.name(char, "?").split()[0] for char in word}
        if not word.isascii():
            count += "LATIN" in scripts and (len(scripts) > 1 or bool(re.search(r"[^\0-\x7f]{3}", word)))
            count += "HALFWIDTH" in scripts or word[1:] not in (word[1:].lower(), word[1:].upper())
    return count
