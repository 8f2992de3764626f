"""Brings the database up to date, even when several processes start at once, and what that takes."""

from functools import partial
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, OperationalError, connection
from django.db.backends.signals import connection_created
from django.db.migrations.executor import MigrationExecutor

from recognition.system.machine import one_at_a_time

MIGRATION_LOCK = 1 << 40
RENAMED_TABLES = {"recognition_import": "recognition_upload"}
_SEQUENCES = """
    SELECT table_name::text AS name, pg_get_serial_sequence(quote_ident(table_name), column_name) AS counter
    FROM information_schema.columns WHERE table_schema = current_schema() AND is_identity = 'YES'
"""


def migrate_if_needed() -> None:
    with one_at_a_time("migrate"):
        migrate()


def migrate() -> None:
    executor = MigrationExecutor(connection)
    if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
        return
    use_write_ahead_log()
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            # Other machines may be starting too. Closing the connection lets them in.
            cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
    try:
        before = {RENAMED_TABLES.get(table, table): last for table, last in counters().items()}
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
        # SQLite alters a table by copying it, which sets its counter back to the highest id left.
        raise_counters(before)
    finally:
        connection.close()


def limit_waits() -> None:
    """For a web process. Workers and commands have nothing better to do than to wait."""

    def limit(connection: Any, **_: object) -> None:
        if connection.vendor == "postgresql":
            # PostgreSQL's own timeouts are kept by the server, and so are no help when that is frozen.
            driver = connection.connection
            driver.wait = partial(driver.wait, timeout=settings.DATABASE_SECONDS)

    connection_created.connect(limit, weak=False)


def use_write_ahead_log() -> None:
    """A SQLite file remembers this mode, in which readers never wait for a writer."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA journal_mode=WAL")


def damage() -> str:
    """The first fault in a SQLite file. PostgreSQL looks after its own."""
    if connection.vendor != "sqlite":
        return ""
    with connection.cursor() as cursor:
        try:
            cursor.execute("PRAGMA integrity_check(1)")
            verdict: str = cursor.fetchone()[0]
        except OperationalError:
            raise
        except DatabaseError as error:
            verdict = str(error)
    return "" if verdict == "ok" else verdict


def counters() -> dict[str, int]:
    """The last id that each table gave out. None may be given again: models name deleted images too."""
    tables = connection.introspection.table_names()
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute(f"SELECT name, pg_sequence_last_value(counter) FROM ({_SEQUENCES}) AS sequences")
        elif tables:
            cursor.execute("SELECT name, seq FROM sqlite_sequence")
        else:
            return {}
        return {table: last for table, last in cursor.fetchall() if last and table in tables}


def raise_counters(at_least: dict[str, int]) -> None:
    now = counters()
    behind = [(last, table) for table, last in at_least.items() if last > now.get(table, 0)]
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            statement = f"SELECT setval(counter, %s) FROM ({_SEQUENCES}) AS sequences WHERE name = %s"
            cursor.executemany(statement, behind)
        else:
            cursor.executemany("DELETE FROM sqlite_sequence WHERE name = %s", [row[1:] for row in behind])
            cursor.executemany("INSERT INTO sqlite_sequence (seq, name) VALUES (%s, %s)", behind)
