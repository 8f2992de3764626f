import pytest
from django.core.exceptions import PermissionDenied

from recognition import first_admin


def test_the_link_works_once(db):
    token = first_admin.new_token()
    assert first_admin.create(token, "ada", "a long password").is_superuser
    with pytest.raises(PermissionDenied):
        first_admin.create(token, "bob", "a long password")


def test_a_mistyped_link_is_refused(db):
    assert not first_admin.accepts(first_admin.new_token()[:-2])
