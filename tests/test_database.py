import pytest
from django.core.management import call_command

from recognition.system.database import migrate_if_needed


@pytest.mark.django_db(transaction=True)
def test_a_migration_does_not_free_the_ids_of_deleted_rows(django_user_model):
    users = django_user_model.objects
    # This migration makes SQLite copy the table.
    call_command("migrate", "auth", "0011", verbosity=0)
    users.create_user("kept")
    deleted = users.create_user("deleted").pk
    users.filter(pk=deleted).delete()
    migrate_if_needed()
    assert users.create_user("new").pk > deleted
