import pytest
from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import PermissionDenied
from django.http import Http404
from django.utils import timezone

from recognition import access
from recognition.models import Query, Role
from tests.pictures import textured


def test_only_members_and_admins_see_a_collection(collection, owner, teammate, outsider, admin_user):
    people = [owner, teammate, admin_user, outsider, AnonymousUser()]
    assert [access.collections(user).count() for user in people] == [1, 1, 1, 0, 0]
    assert [access.collections(user, Role.EDITOR).count() for user in people] == [1, 0, 1, 0, 0]
    assert [access.may(user, collection, Role.OWNER) for user in people] == [True, False, True, False, False]


def test_an_outsider_cannot_tell_that_a_collection_exists(collection, outsider):
    with pytest.raises(Http404):
        access.get_collection(outsider, collection.pk, Role.EDITOR)


def test_a_viewer_may_not_edit(collection, teammate):
    assert access.get_collection(teammate, collection.pk) == collection
    with pytest.raises(PermissionDenied):
        access.get_collection(teammate, collection.pk, Role.EDITOR)


def test_a_viewer_does_not_see_into_the_trash(add_image, owner, teammate):
    image = add_image(textured(0), trashed_at=timezone.now())
    assert access.get_image(owner, image.pk) == image
    with pytest.raises(PermissionDenied):
        access.get_image(teammate, image.pk)


def test_a_query_is_private_and_ends_with_membership(collection, owner, teammate, admin_user):
    query = Query.objects.create(collection=collection, user=teammate, width=1, height=1)
    assert access.get_query(teammate, query.pk) == query
    assert not any(access.queries(user) for user in (owner, admin_user, AnonymousUser()))
    teammate.memberships.all().delete()
    assert not access.queries(teammate)
