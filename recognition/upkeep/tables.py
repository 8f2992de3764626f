"""Tables as JSON lines that any supported database can load: the columns' names, then a line a row."""

import base64
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date, timedelta
from decimal import Decimal
from typing import IO, Any
from uuid import UUID

from django.apps import apps
from django.db import DEFAULT_DB_ALIAS, connection, connections, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.models import JSONField, Model
from django.utils.duration import duration_iso_string

from recognition import fulltext
from recognition.system import database

ROWS_AT_ONCE = 500
# One row's JSON may list every image of a collection.
JSON_ROWS_AT_ONCE = 20
LOADED_BYTES_AT_ONCE = 1 << 20

Migrations = Sequence[tuple[str, str]]
Tables = dict[str, type[Model]]


def current() -> Tables:
    return _tables_of(apps)


def latest_migrations() -> list[tuple[str, str]]:
    return MigrationLoader(None).graph.leaf_nodes()


def knows(migrations: Migrations) -> bool:
    return set(migrations) <= MigrationLoader(None).graph.nodes.keys()


@contextmanager
def snapshot() -> Iterator[None]:
    """All that is read inside is of one moment, and no writer has to wait."""
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with transaction.atomic():
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
                yield
        else:
            # Django's own transactions take SQLite's write lock here.
            cursor.execute("BEGIN DEFERRED")
            try:
                yield
            finally:
                connection.connection.rollback()


def dump(model: type[Model], file: IO[bytes]) -> None:
    fields = model._meta.local_concrete_fields
    columns = [field.attname for field in fields]
    has_json = any(isinstance(field, JSONField) for field in fields)
    rows = model._base_manager.order_by("pk").values_list(*columns)
    file.write(_line(columns))
    file.writelines(map(_line, rows.iterator(JSON_ROWS_AT_ONCE if has_json else ROWS_AT_ONCE)))


@contextmanager
def rebuilding(migrations: Migrations) -> Iterator[Tables]:
    """Gives empty tables as `migrations` leave them, in place of the site's. An error undoes it all."""
    database.use_write_ahead_log()
    # SQLite changes its schema only with this off, and cannot switch it inside a transaction.
    with connection.constraint_checks_disabled(), transaction.atomic():
        _drop_all()
        state = MigrationExecutor(connection).migrate(migrations)
        if connection.vendor == "postgresql":
            # Tables refer to each other, and adding a column has made its check immediate.
            connection.cursor().execute("SET CONSTRAINTS ALL DEFERRED")
        yield _tables_of(state.apps)
        connection.check_constraints()
    fulltext.install()


def load(model: type[Model], file: IO[bytes]) -> None:
    """Plain INSERTs, since saving a row would give it today's date."""
    real, quote = connections[DEFAULT_DB_ALIAS], connection.ops.quote_name
    by_name = {field.attname: field for field in model._meta.local_concrete_fields}
    fields = [by_name[name] for name in json.loads(file.readline())]
    table, columns = quote(model._meta.db_table), ", ".join(quote(str(field.column)) for field in fields)
    statement = f"INSERT INTO {table} ({columns}) VALUES ({', '.join(['%s'] * len(fields))})"

    def prepared(line: bytes) -> list[Any]:
        pairs = zip(fields, json.loads(line), strict=True)
        return [field.get_db_prep_save(field.to_python(value), real) for field, value in pairs]

    with connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM {table}")  # a migration may have filled it
        while lines := file.readlines(LOADED_BYTES_AT_ONCE):
            cursor.executemany(statement, list(map(prepared, lines)))


def _drop_all() -> None:
    ours = ("django_", *(f"{config.label}_" for config in apps.get_app_configs()))
    cascade = " CASCADE" if connection.vendor == "postgresql" else ""
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            if table.startswith(ours):
                cursor.execute(f"DROP TABLE {connection.ops.quote_name(table)}{cascade}")


def _tables_of(registry: Any) -> Tables:
    models = registry.get_models(include_auto_created=True)
    return {model._meta.db_table: model for model in models if not model._meta.proxy}


def _line(values: Sequence[Any]) -> bytes:
    return json.dumps(values, default=_as_text, separators=(",", ":")).encode() + b"\n"


def _as_text(value: object) -> str:
    """What each field's `to_python` reads back. Django's own encoder would drop microseconds."""
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    if isinstance(value, timedelta):
        return duration_iso_string(value)
    if isinstance(value, date | UUID | Decimal):
        return str(value)
    raise TypeError(f"A backup cannot hold a {type(value).__name__}.")
