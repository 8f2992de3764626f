import pytest
from django.core.exceptions import PermissionDenied

from recognition.teams import people


def test_the_link_works_once(db):
    token = people.new_setup_token()
    assert people.create_first_admin(token, "ada", "a long password").is_superuser
    with pytest.raises(PermissionDenied):
        people.create_first_admin(token, "bob", "a long password")


def test_a_mistyped_link_is_refused(db):
    assert not people.accepts_setup_token(people.new_setup_token()[:-2])
