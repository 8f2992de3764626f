"""Brings the database up to date, safely even when several processes start at once."""

from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from searchsite.machine import one_at_a_time

MIGRATION_LOCK = 1 << 40


def migrate_if_needed() -> None:
    with one_at_a_time("migrate"):
        executor = MigrationExecutor(connection)
        if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
            return
        with connection.cursor() as cursor:
            if connection.vendor == "sqlite":
                # The file remembers this mode, in which readers never wait for a writer.
                cursor.execute("PRAGMA journal_mode=WAL")
            elif connection.vendor == "postgresql":
                # Other machines may be starting too. Closing the connection lets them in.
                cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
        try:
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
        finally:
            connection.close()
