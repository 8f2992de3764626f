"""The database's own full-text index of names, notes and field values: FTS5, or PostgreSQL's text search.

The database keeps it up to date, whatever writes the rows. Capitals, accents and punctuation do not count,
and nothing is stemmed, since a collection may be in any language.
"""

from collections.abc import Iterator

import numpy as np
from django.db import connection, transaction
from django.db.models import Model
from django.db.models.expressions import RawSQL

from recognition.models import FieldValue, Image, ImageClass

COLUMNS: dict[type[Model], tuple[str, ...]] = {
    Image: ("name", "path"),
    ImageClass: ("name", "notes"),
    FieldValue: ("text",),
}
# PostgreSQL refuses to store a row whose vector passes 1 MB.
INDEXED_CHARACTERS = 50_000


def install() -> None:
    """Indexes the tables that exist. It is safe to repeat."""
    statements = _for_postgresql if connection.vendor == "postgresql" else _for_sqlite
    with transaction.atomic(), connection.cursor() as cursor:
        tables = connection.introspection.table_names(cursor)
        for model in COLUMNS:
            if model._meta.db_table in tables:
                for statement in statements(model):
                    cursor.execute(statement)


def having(model: type[Model], word: str, prefix: bool = False) -> RawSQL:
    """A subquery of the ids of the rows, in any collection, that have the word, or one that starts so."""
    return RawSQL(*_select(model, word, prefix))


def ids_having(model: type[Model], word: str, prefix: bool = False) -> np.ndarray:
    """The ids that `having` selects. They come as one text, which is far quicker than as rows."""
    select, parameters = _select(model, word, prefix)
    joined = "string_agg(id::text, ' ')" if connection.vendor == "postgresql" else "group_concat(id, ' ')"
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {joined} FROM ({select}) AS found", parameters)
        return np.fromstring(cursor.fetchone()[0] or "", np.int64, sep=" ")


def _select(model: type[Model], word: str, prefix: bool) -> tuple[str, list[str]]:
    """A word such as "A-12" is a phrase of two."""
    if connection.vendor == "postgresql":
        phrase = f"NULLIF(phraseto_tsquery('simple', {_plain('%s::text')})::text, '')"
        query = f"({phrase} || '{':*' if prefix else ''}')::tsquery"
        return f"SELECT id FROM {model._meta.db_table} WHERE {_vector(model)} @@ {query}", [word]
    index, quoted = _index(model), word.replace('"', '""')
    return f"SELECT rowid AS id FROM {index} WHERE {index} MATCH %s", [f'"{quoted}"{"*" if prefix else ""}']


def _index(model: type[Model]) -> str:
    return f"fulltext_{model._meta.model_name}"


def _for_sqlite(model: type[Model]) -> Iterator[str]:
    index, table, columns = _index(model), model._meta.db_table, ", ".join(COLUMNS[model])
    new, old = (", ".join(f"{row}.{name}" for name in ("id", *COLUMNS[model])) for row in ("new", "old"))
    add = f"INSERT INTO {index} (rowid, {columns}) VALUES ({new});"
    remove = f"INSERT INTO {index} ({index}, rowid, {columns}) VALUES ('delete', {old});"
    yield (
        f"CREATE VIRTUAL TABLE IF NOT EXISTS {index} USING fts5({columns}, content={table}, "
        "content_rowid=id, columnsize=0, tokenize='unicode61 remove_diacritics 2')"
    )
    for name, event, action in (
        ("insert", "INSERT", add),
        ("delete", "DELETE", remove),
        ("update", f"UPDATE OF {columns}", remove + add),
    ):
        yield f"CREATE TRIGGER IF NOT EXISTS {index}_{name} AFTER {event} ON {table} BEGIN {action} END"
    yield f"INSERT INTO {index} ({index}) VALUES ('rebuild')"


def _for_postgresql(model: type[Model]) -> Iterator[str]:
    yield f"CREATE INDEX IF NOT EXISTS {_index(model)} ON {model._meta.db_table} USING gin ({_vector(model)})"


def _vector(model: type[Model]) -> str:
    text = " || ' ' || ".join(f'"{column}"' for column in COLUMNS[model])
    return f"to_tsvector('simple', {_plain(f'left({text}, {INDEXED_CHARACTERS})')})"


def _plain(text: str) -> str:
    """With its punctuation, PostgreSQL would keep a file's name or an address as one word."""
    unaccented = rf"regexp_replace(normalize({text}, NFD), '[\u0300-\u036f]', '', 'g')"
    return f"regexp_replace({unaccented}, '[[:punct:]]', ' ', 'g')"
