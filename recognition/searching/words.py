"""Which images some words find: by their names and fields, and by what their pictures show."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, partial

import numpy as np

from recognition import fulltext
from recognition.models import Collection, FieldValue, Image, ImageClass
from recognition.searching import concurrency, recognizers
from recognition.searching.columns import Table
from recognition.vision import Recognizer, likely_shown, word_scores

# Shorter words turn up inside too many others, as "cat" does.
MIN_PREFIX, MIN_INFIX = 3, 5
# Thai, and from here on Chinese and Japanese, put no spaces between words.
THAI, CJK = range(0xE00, 0xF00), 0x2E80
MAX_MIXED_WORDS, MIN_MIXED_LENGTH = 4, 4


class Hit(IntEnum):
    """How the words found an image, best first."""

    EXACT = 0
    """They are the whole of a name or a value."""
    WORDS = 1
    PARTS = 2
    """Some are only parts of longer words."""
    MIXED = 3
    """Some are in its names or fields, and its picture shows the rest."""
    PICTURE = 4
    NONE = 5


@dataclass(frozen=True, eq=False)
class Hits:
    """A `Hit` for each row, and how well its picture fits. `scores` is None if pictures were not asked."""

    kinds: np.ndarray
    scores: np.ndarray | None = None


class Words:
    """One search's words. The full-text index is asked once, however many collections are searched."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.words = [word for word in dict.fromkeys(text.split()) if any(map(str.isalnum, word))]
        self._ids = cache(fulltext.ids_having)

    def hits(self, collection: Collection, table: Table) -> Hits:
        if not self.text:
            return Hits(np.full(len(table), Hit.EXACT))
        kinds = self._written(table, self.words)
        for column in table.columns:
            kinds[column.rows_with([self.text])] = Hit.EXACT
        pictures = partial(_picture_scores, _recognizer(collection), table)
        if (scores := pictures(self.text)) is None:
            return Hits(kinds)
        if not (kinds < Hit.NONE).any() and (mixed := self._split(table)):
            named, rest = mixed
            if (of_rest := pictures(rest)) is not None:
                kinds[named & likely_shown(of_rest)] = Hit.MIXED
        return Hits(np.where(likely_shown(scores), np.minimum(kinds, Hit.PICTURE), kinds), scores)

    def _written(self, table: Table, words: Iterable[str]) -> np.ndarray:
        """An image needs every word, though each may be in another field."""
        kinds = np.full(len(table), Hit.WORDS if self.words else Hit.NONE)
        # Long words are rare, and so may spare looking for the others.
        for word in sorted(words, key=len, reverse=True):
            kinds = np.maximum(kinds, self._with_word(table, word))
            if (kinds == Hit.NONE).all():
                break
        return kinds

    def _with_word(self, table: Table, word: str) -> np.ndarray:
        whole, parts = self._indexed(table, word, prefix=False), np.zeros(len(table), bool)
        if len(word) >= MIN_PREFIX and not whole.any():
            parts = self._indexed(table, word, prefix=True)
        if len(word) >= MIN_INFIX or ord(word[0]) >= CJK or ord(word[0]) in THAI:
            for column in table.columns:
                parts |= column.rows_containing(word)
        return np.where(whole, Hit.WORDS, np.where(parts, Hit.PARTS, Hit.NONE))

    def _indexed(self, table: Table, word: str, prefix: bool) -> np.ndarray:
        rows = np.isin(table.image_ids, self._ids(Image, word, prefix))
        rows |= np.isin(table.class_ids, self._ids(ImageClass, word, prefix))
        for field in table.fields.values():
            rows |= np.isin(field.value_ids, self._ids(FieldValue, word, prefix))
        return rows

    def _split(self, table: Table) -> tuple[np.ndarray, str] | None:
        """For words such as "Munch boat": the rows that have some of them, and the other words."""
        if not 2 <= len(self.words) <= MAX_MIXED_WORDS:
            return None
        found = {w: self._indexed(table, w, prefix=False) for w in self.words if len(w) >= MIN_MIXED_LENGTH}
        named = {word: rows for word, rows in found.items() if rows.any()}
        rest = " ".join(word for word in self.words if word not in named)
        return (np.logical_and.reduce(list(named.values())), rest) if named and rest else None


def is_description(text: str) -> bool:
    """A bare number is a code, which some picture or other would seem to show."""
    return any(map(str.isalpha, text))


def _recognizer(collection: Collection) -> Recognizer | None:
    try:
        return recognizers.current(collection).recognizer
    except recognizers.NotSearchable:
        return None


def _picture_scores(recognizer: Recognizer | None, table: Table, text: str) -> np.ndarray | None:
    if recognizer is None or not is_description(text):
        return None
    with concurrency.slot():
        scores = word_scores(recognizer, text)
    return None if scores is None else table.by_row(recognizer.index_view.image_ids, scores, -1)
